// Leads this process's connections to the gateway, as a sandbox's network would. Every Node of a local run loads it first.
import childProcess from 'node:child_process';
import dns from 'node:dns';
import { syncBuiltinESMExports } from 'node:module';
import { isIP, Socket } from 'node:net';
import { delimiter } from 'node:path';
import { fileURLToPath } from 'node:url';
import threads, { type WorkerOptions } from 'node:worker_threads';
import { GATEWAY_PORT } from '../../../guest/node/layout.js';
import { isDiverted, isOwnHost } from '../../destinations.js';

type Variables = Record<string, string | undefined>;
interface Target {
  host?: string;
  port?: number | string;
  path?: string | null;
}

const { env } = process;
/** What every name resolves to. It is on the loopback, so native code that dials it reaches nothing outside. */
const ANY_HOST = '127.0.0.47';
const GATEWAY_PORTS = env.PAWL_GUEST_GATEWAY_PORTS!.split(',').map(Number);
const INHERITED: Variables = Object.fromEntries(
  env.PAWL_GUEST_INHERITED!.split(',').map((name) => [name, env[name]]),
);

function changeArguments(owner: object, name: string, change: (given: unknown[]) => unknown[]): void {
  const changed = new Proxy(Reflect.get(owner, name) as () => unknown, {
    apply: (target, self, given): unknown => Reflect.apply(target, self, change(given)),
    construct: (target, given, kind) => Reflect.construct(target, change(given), kind) as object,
  });
  Reflect.set(owner, name, changed);
}

/** TLS still checks the name that was asked for. */
function toGateway<Given extends Target>(target: Given): Given {
  return !target.path && isDiverted(target.host ?? '', Number(target.port), GATEWAY_PORTS)
    ? { ...target, host: '127.0.0.1', port: GATEWAY_PORT }
    : target;
}

/** A child is diverted too, even if it is given only a few variables, as an MCP server is. */
function withInherited(given: Variables): Variables {
  const joined = Object.entries({ PYTHONPATH: delimiter, NODE_OPTIONS: ' ' }).map(([name, between]) => {
    const [ours = '', own] = [INHERITED[name], given[name]];
    return [name, own?.startsWith(ours) ? own : [ours, own].filter(Boolean).join(between)] as const;
  });
  return { ...given, ...INHERITED, ...Object.fromEntries(joined) };
}

changeArguments(Socket.prototype, 'connect', ([first, ...rest]) => {
  // `net.connect` passes its own arguments on as one array.
  if (Array.isArray(first))
    return [toGateway(first[0] as Target), ...(first[1] ? [first[1] as unknown] : [])];
  if (typeof first === 'object') return [toGateway(first as Target), ...rest];
  if (Number.isNaN(Number(first))) return [first, ...rest];
  const host = rest.find((each) => typeof each === 'string');
  return [toGateway({ host, port: Number(first) }), ...rest.filter((each) => typeof each === 'function')];
});

for (const resolver of [dns, dns.promises])
  changeArguments(resolver, 'lookup', ([name, ...rest]) => [
    typeof name !== 'string' || isOwnHost(name) || isIP(name) ? name : ANY_HOST,
    ...rest,
  ]);

// Every way to start a child in the background ends here, with `promisify` too.
changeArguments(childProcess.ChildProcess.prototype, 'spawn', ([given]) => {
  const options = given as { envPairs?: string[] };
  const pairs = options.envPairs?.map((pair) => pair.split(/=(.*)/s, 2) as [string, string]) ?? [];
  const variables = Object.entries(withInherited(Object.fromEntries(pairs)));
  return [
    {
      ...options,
      envPairs: variables.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`)),
    },
  ];
});
for (const name of ['spawnSync', 'execSync', 'execFileSync'])
  changeArguments(childProcess, name, (given) =>
    given.map((each) => {
      const options = each as { env?: Variables } | undefined;
      return options?.env ? { ...options, env: withInherited(options.env) } : each;
    }),
  );
// A thread has sockets of its own. One that is given variables reads its options there, and `eval` skips an `--import`.
changeArguments(threads, 'Worker', ([script, given]) => {
  const options = { ...(given as WorkerOptions | undefined) };
  if (options.env && typeof options.env === 'object') options.env = withInherited(options.env);
  if (options.eval)
    options.execArgv = [...(options.execArgv ?? []), '--require', fileURLToPath(import.meta.url)];
  return [script, options];
});
syncBuiltinESMExports();
