// Names where code is running, in a way that every attempt of a run agrees on: by its step, and the agent's own lines
// on its stack. A package's lines are left out, since a warm sandbox has them in one script.
import type { AsyncLocalStorage } from 'node:async_hooks';
import { builtin, type Opening } from './channel.js';
import { BUILD } from './layout.js';

const FRAMES = 12;

/** The whole run, or one occurrence of a step. */
export class Scope {
  private readonly counts = new Map<string, number>();

  constructor(
    readonly name: string,
    /** The gateway's handle for the step. */
    readonly handle = '',
  ) {}

  /** How many things of this kind it has started, with the one that it is starting. */
  count(kind: string): number {
    const count = (this.counts.get(kind) ?? 0) + 1;
    this.counts.set(kind, count);
    return count;
  }

  /** Tells a request from others that may be equal to it, whatever order their connections deliver them in. */
  nameRequest(path: string, bytes: unknown): string {
    const alike = shorten([this.name, path, bytes].join());
    return `${this.handle && 'step.'}${alike}.${this.count(alike)}`;
  }
}

export interface Place {
  name: string;
  /** Whose code made the call. */
  owner: 'agent' | 'package' | 'node';
}

const RUN = new Scope('');
let steps: AsyncLocalStorage<Scope> | undefined;

export const currentScope = (): Scope => steps?.getStore() ?? RUN;

export function runIn<Result>(scope: Scope, work: () => Result): Result {
  steps ??= new (builtin('node:async_hooks').AsyncLocalStorage)();
  return steps.run(scope, work);
}

type Callee = (...args: never[]) => unknown;

export const ownerOfCallTo = (callee: Callee): Place['owner'] => ownerOf(callersOf(callee, 2));

export const fileOfCallTo = (callee: Callee): string => callersOf(callee, 1)[0]?.getFileName() ?? '';

export function placeOfCallTo(callee: Callee): Place {
  const callers = callersOf(callee, FRAMES);
  const lines = callers.filter((site) => isAgents(site.getFileName()) && !site.isAsync());
  // As a set, they give a recursion few places, and not one for each path.
  const positions = [...new Set(lines.map(positionOf))].sort((a, b) => a - b);
  const name = [currentScope().name, ...positions].join();
  return { name: shorten(name), owner: ownerOf(callers) };
}

/** Two 32-bit FNV-1a digests. Names that collide only share a track. */
export function shorten(name: string): string {
  let [low, high] = [0x811c9dc5, name.length];
  for (let index = 0; index < name.length; index++) {
    low = Math.imul(low ^ name.charCodeAt(index), 0x01000193);
    high = Math.imul(high ^ (low >>> 8), 0x01000193);
  }
  return (high >>> 0).toString(36) + (low >>> 0).toString(36);
}

export const shifts: NonNullable<Opening['shifts']> = {};

function positionOf(site: NodeJS.CallSite): number {
  const position = site.getPosition();
  const inFile = shifts[`/agent/${site.getFileName()?.split('/').at(-1)}`];
  const [, by = 0] = inFile?.findLast(([from]) => from <= position) ?? [];
  return by === null ? -position : position + by;
}

const AGENTS = [`${BUILD}/`, builtin('node:url').pathToFileURL(`${BUILD}/`).href];
const isAgents = (file: string | null): boolean => AGENTS.some((start) => file?.startsWith(start));

function ownerOf(callers: NodeJS.CallSite[]): Place['owner'] {
  const file = callers.map((site) => site.getFileName()).find(Boolean) ?? null;
  return isAgents(file) ? 'agent' : file?.startsWith('node:') ? 'node' : 'package';
}

function callersOf(callee: Callee, limit: number): NodeJS.CallSite[] {
  // eslint-disable-next-line @typescript-eslint/unbound-method
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, sites) => sites;
  Error.stackTraceLimit = limit;
  const trace: { stack?: unknown } = {};
  Error.captureStackTrace(trace, callee);
  const { stack } = trace;
  Error.prepareStackTrace = prepareStackTrace;
  Error.stackTraceLimit = stackTraceLimit;
  // While another stack is being formatted, V8 gives only text.
  return Array.isArray(stack) ? (stack as NodeJS.CallSite[]) : [];
}
