// The agents, their authority, and the tool server that they call.
import type { RequestListener } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import type { Files } from '../test/support/folders.js';
import { projectOf } from '../test/support/project.js';
import { HELPER, pythonErrand, typescriptErrand } from './errand-code.js';
import { OPERATIONS, isGranted, type Effect, type Operation } from './history.js';

export const AGENTS = {
  ash: 'PYTHON',
  birch: 'PYTHON',
  cedar: 'PYTHON',
  oak: 'NODE',
  elm: 'PYTHON',
  maple: 'PYTHON',
  willow: 'NODE',
} as const;
export type AgentName = keyof typeof AGENTS;
/** This one is saved once, as a single file, and never deployed. */
export const SINGLE_FILE = 'elm';
export const ERRAND_AGENTS: AgentName[] = ['maple', 'willow'];
/** The versions of the package `stamp`. One of them is given to single files. */
export const STAMPS = ['1.0', '2.0'];

/** Its calls carry the version of `stamp`, so a run that resumed on another would diverge. */
const python = (marker: string): string => `import importlib.util, pawl
stamp = importlib.util.find_spec("stamp") and importlib.import_module("stamp").VERSION
results = {}
for operation in pawl.params["calls"]:
    try:
        pawl.call("tool.shop." + operation, {"key": pawl.params["key"], "stamp": stamp})
        results[operation] = "ok"
    except pawl.CallError as error:
        results[operation] = error.code
pawl.output({"marker": "${marker}", "stamp": stamp, "results": results})
`;

const typescript = (marker: string): string => `import * as pawl from 'pawl/agent';
const results = {};
for (const operation of pawl.params.calls) {
  const calling = pawl.call('tool.shop.' + operation, { key: pawl.params.key });
  results[operation] = await calling.then(() => 'ok', (error) => error.code);
}
pawl.output({ marker: '${marker}', results });
`;

/** It makes the calls that its params name, and says which code it was. Ballast makes its build slow. */
export function codeOf(agent: AgentName, marker: string, ballastLines = 0): string {
  const isPython = AGENTS[agent] === 'PYTHON';
  const ballast = isPython ? 'if False: print([1, 2, 3])\n' : 'if (false) console.log([1, 2, 3]);\n';
  const [inPython, inTypescript] = ERRAND_AGENTS.includes(agent)
    ? [pythonErrand, typescriptErrand]
    : [python, typescript];
  return (isPython ? inPython : inTypescript)(marker) + ballast.repeat(ballastLines);
}

export const entrypointOf = (agent: AgentName): string =>
  AGENTS[agent] === 'PYTHON' ? 'agent.py' : 'agent.ts';

/** Each edition has a URL of its own, so the tool server sees which snapshot a call was made under. */
export function projectEdition(shopUrl: string, edition: number): Files {
  const tools = OPERATIONS.filter((name) => isGranted(name, edition)).map((name) => `tool.shop.${name}`);
  const operationOf = (name: Operation): object =>
    name === 'lookup'
      ? { method: 'GET', path: '/lookup' }
      : { method: 'POST', path: `/${name}`, safety: { requiresApproval: name === 'refund' } };
  const operations = Object.fromEntries(OPERATIONS.map((name) => [name, operationOf(name)]));
  return projectOf({
    agents: {
      ...Object.fromEntries(Object.keys(AGENTS).map((name) => [name, { tools }])),
      ...Object.fromEntries(ERRAND_AGENTS.map((name) => [name, { tools, agents: [HELPER] }])),
    },
    tools: { shop: { type: 'http', http: { baseUrl: `${shopUrl}/${edition}` }, operations } },
  });
}

/** The tool server. It acts at once, answers late, and ignores idempotency keys. */
export class Shop {
  readonly effects: Effect[] = [];
  /** How long each answer takes. */
  delayMs = 50;
  private readonly callbacks = new Map<string, string>();
  private onCharge?: (key: string) => Promise<void>;

  readonly answer: RequestListener = (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://shop');
    const [, edition, operation] = pathname.split('/');
    let body = '';
    request.on('data', (chunk) => (body += chunk));
    request.on('end', async () => {
      const key = searchParams.get('key') ?? (JSON.parse(body) as { key: string }).key;
      const callback = searchParams.get('callback');
      // A lookup may be repeated, and the first URL has to be the one that works.
      if (callback && !this.callbacks.has(key)) this.callbacks.set(key, callback);
      this.effects.push({
        key,
        operation: operation as Operation,
        edition: Number(edition),
        at: performance.now(),
      });
      await ((operation === 'charge' && this.onCharge?.(key)) || delay(this.delayMs));
      response.writeHead(200, { 'content-type': 'application/json' }).end('{}');
    });
  };

  /** The URL at which an errand wants to be called back, once it has said so. */
  async callbackOf(key: string): Promise<string> {
    while (!this.callbacks.has(key)) await delay(100);
    return this.callbacks.get(key)!;
  }

  /** Gives the key of the next charge. It and those that follow get their answers when `release` settles. */
  holdCharges(release: Promise<void>): Promise<string> {
    void release.then(() => (this.onCharge = undefined));
    return new Promise((resolve) => (this.onCharge = (key) => (resolve(key), release)));
  }
}
