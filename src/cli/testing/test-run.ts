import { randomUUID } from 'node:crypto';
import { basename, resolve } from 'node:path';
import { PassThrough } from 'node:stream';
import { certificateAuthority } from '../../gateway/guest/certificates.js';
import { agentVariables } from '../../gateway/guest/variables.js';
import { MIB, throwFaults, type Json, type JsonObject } from '../../platform/index.js';
import { RunSettings } from '../../runs/index.js';
import { GUEST, reachLocalGuest } from '../../sandbox/index.js';
import { VersionSettings } from '../../versions/index.js';
import { extractParams } from '../../versions/params/extract.js';
import { resolveParams } from '../../versions/params/resolve.js';
import { CliError, type Fault } from '../cli-error.js';
import { readFolder } from '../folder.js';
import { withWorkingCopy, type WorkingCopy } from '../local/working-copy.js';
import { readScript, type Ask, type Script } from './script.js';
import { ScriptedGateway } from './scripted-gateway.js';

export interface TestRequest {
  folder: string;
  /** The test's own interpreter, if it is Python. */
  python?: string;
  /** The test's working folder, from which the paths of files among the params lead. */
  from: string;
  script: unknown;
}

/** Runs a working copy against a test's script, and tells all that it did. */
export async function runTest(
  request: TestRequest,
  ask: Ask,
  signal: AbortSignal,
): Promise<{ result: object; error?: Fault }> {
  const { folder, python } = request;
  const failing = new AbortController();
  const log: Buffer[] = [];
  let gateway: ScriptedGateway | undefined;
  const resultWith = (output: Json): object => ({
    ...(gateway?.members.left ?? { state: {}, sessionState: {}, emitted: [] }),
    ...{ calls: gateway?.calls ?? [], attachments: gateway?.attachments ?? {} },
    ...{ output, log: Buffer.concat(log).toString() },
  });
  try {
    const script = readScript(request.script);
    const { tls } = (gateway = new ScriptedGateway(script, ask, (error) => failing.abort(error)));
    const uploads = await readFolder(folder);
    const outcome = await withWorkingCopy(
      { folder, uploads, python, entrypoint: script.entrypoint },
      async (copy) => {
        const [params, agent] = [paramsOf(copy, script, request.from), basename(copy.machine.code)];
        const [up, down] = [new PassThrough(), new PassThrough()];
        const guest = copy.machine.run(
          { readable: down, writable: up },
          {
            ...copy,
            network: {
              certificate: certificateAuthority().certificate,
              ports: [],
              localPorts: localPortsOf(script),
            },
            variables: {
              ...agentVariables(GUEST.origin, null, { name: agent, runtime: copy.runtime }),
              ...script.env,
            },
            onTerminal: false,
          },
        );
        const hangUp = (): void => void up.end();
        guest.then(hangUp, hangUp);
        try {
          const prepared = await reachLocalGuest({ readable: up, writable: down });
          return await prepared.start({
            entry: copy.entry,
            params,
            model: script.model,
            run: {
              id: randomUUID(),
              agent,
              version: null,
              environment: 'test',
              session: script.session ?? null,
            },
            timeoutMs: script.timeout * 1000,
            maxOutputBytes: new RunSettings().maxOutputMib * MIB,
            signal: AbortSignal.any([signal, failing.signal]),
            onLog: (chunk) => log.push(chunk),
            onConnection: (socket) => tls.accept(socket),
          });
        } finally {
          await guest;
        }
      },
    );
    return outcome.failure
      ? { result: resultWith(null), error: outcome.failure }
      : { result: resultWith(outcome.output) };
  } catch (error) {
    const { faults, message } = CliError.from(error);
    return { result: resultWith(null), error: { code: faults[0]?.code ?? 'ERROR', message } };
  }
}

/** As a dispatch checks them. A file is not uploaded, so it stands in as any file's id, and is then given as its path. */
function paramsOf(
  { entrypoint: { path: file, text } }: WorkingCopy,
  { params }: Script,
  from: string,
): JsonObject {
  const fields = extractParams({ file, text }, new VersionSettings());
  if (!fields) return params;
  const files = fields.filter(({ type, name }) => type === 'file' && typeof params[name] === 'string');
  const each = (valueOf: (path: string) => string): JsonObject =>
    Object.fromEntries(files.map(({ name }) => [name, valueOf(params[name] as string)]));
  const { values, faults } = resolveParams(fields, { ...params, ...each(() => randomUUID()) });
  throwFaults(faults);
  return { ...values, ...each((path) => resolve(from, path)) };
}

/** An address on the loopback leads to the script only if that has an answer for it. */
const localPortsOf = ({ http }: Script): number[] =>
  Object.keys(http).flatMap(
    (key) => /\/\/(?:localhost|127\.0\.0\.1):(\d+)/.exec(key)?.slice(1).map(Number) ?? [],
  );
