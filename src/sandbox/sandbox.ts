import type { Duplex } from 'node:stream';
import { MachineFault, type Json } from '../platform/index.js';
import type { FileTree } from '../platform/storage/index.js';
import type { Runtime } from '../runtimes/index.js';
import type { Network } from './network.js';

/** Where a guest finds things. Stored images depend on these paths, so they cannot move. */
export const GUEST = {
  /** The working folder, with a copy of the code that the guest may change. */
  code: '/agent',
  /** What a launcher copies into it. */
  originalCode: '/run/code',
  layer: { PYTHON: '/site-packages', NODE: '/node_modules' } satisfies Record<Runtime, string>,
  /** Where a layer has its packages' commands. */
  commands: { PYTHON: '/site-packages/bin', NODE: '/node_modules/.bin' } satisfies Record<Runtime, string>,
  /** Its `bin` has the interpreter, as `python` or `node`. */
  kit: '/pawl',
  bundle: '/packages',
  /** Where `SandboxSpec.work` lies. */
  work: '/work',
  /** A port on the guest's own loopback, whose connections the server accepts. `Network` adds others. */
  origin: 'http://127.0.0.1:47100',
} as const;

/** Code that has this file in its folder gets warm sandboxes. It holds a `Preload`. */
export const PRELOAD_FILE = '__preload__.json';

/** What a sandbox may do before its launch. */
export interface Preload {
  /** The script that every launch will name. */
  entry: string;
  /** What runs before any of the agent's own code: Python's import statements, or the paths of Node's packages. */
  imports: string[];
  /** Whether Node's packages are reached through `imports` alone, so that a copy can stand in for their files. */
  canBundle?: boolean;
}

export const preloadFile = (preload: Preload): [string, Buffer] => [
  PRELOAD_FILE,
  Buffer.from(JSON.stringify(preload)),
];

export interface Resources {
  memoryMib: number;
  processes: number;
  scratchMib: number;
}

/** A folder that never changes, so that a driver has to read it only once. */
export interface Archive {
  digest: string;
  /** A tar file. It throws at its end if it is not what was stored, so use none of it before then. */
  read(): AsyncIterable<Buffer>;
}

/** The source of one of Pawl's own programs, such as its compiler for Python. */
export interface Program {
  digest: string;
  files: FileTree;
}

/** What a guest left in its work folder. Paths are relative to that. */
export interface WorkFolder {
  list(folder: string): Promise<string[]>;
  read(file: string): AsyncIterable<Buffer>;
  /** A tar file, which is the same for equal folders. */
  pack(folder: string): AsyncIterable<Buffer>;
}

/** A folder that a guest may write into, with room for a layer. */
export interface Work {
  /** What is in it at the start. */
  files: FileTree;
  /** Called once the guest has ended well and is gone. The folder lasts until this settles, and `start` waits for it. */
  takeOut(folder: WorkFolder): Promise<void>;
}

/** What a sandbox holds. Nothing in it is particular to the machine that asks. */
export interface SandboxSpec {
  runtime: Runtime;
  code: Archive | Program;
  /** Its packages. `installer` stands for the driver's own pip or npm, as the only one. */
  layer: Archive | 'installer' | null;
  work?: Work;
  variables?: Record<string, string>;
  /** Without it, no name but `localhost` resolves, and `GUEST.origin` is the only way out. */
  network?: Network;
  resources: Resources;
  /** Whose authority it acts with. A package's code runs in a template, so no template serves two.
   * One that has none shares a template only with the same code. */
  principal?: string;
  /** Its principal may call a model, so an HTTP client is worth getting ready. */
  callsModels?: boolean;
  /** It repeats an earlier attempt, so packages may be loaded ahead only where that makes no difference. */
  resumes?: boolean;
  /** It tries out code that is about to be served, so a sandbox for its first real run is worth getting ready. */
  rehearses?: boolean;
}

/** A guest that has been launched. */
export interface RunningGuest {
  /** Sends it a notice, ahead of anything that is written to its connections afterwards. */
  tell(notice: Json): void;
  /** Whether it has done all that it can with what it was sent. The answer may have to come from far away. */
  isResting(): Promise<boolean>;
  /** How much of the processors it has had, where the driver can tell. */
  processorMs?(): number | null;
}

/** Keeps what a guest learns from its own machine, for a later attempt to learn again. */
export interface Recorder {
  /** What the guest starts from. */
  open(): Json;
  connect(guest: RunningGuest): void;
  /** A message of the guest's, and its size. */
  take(message: Record<string, unknown>, bytes: number): void;
}

/** The modules that a guest has had to load by itself. */
export interface LoadedModules {
  loaded: string[];
  /** For those that could not be loaded ahead: why not. */
  reasons: Record<string, string>;
}

/** What happens in it, once. */
export interface Launch {
  /** The script, relative to the code folder. */
  entry: string;
  args?: string[];
  params: Json;
  /** The id of the model that the run may call. */
  model?: string | null;
  /** What the SDK gives as `run`. */
  run?: Json;
  /** The path of each file among the params, by its id. The SDK fetches them through its connections. */
  files?: Record<string, string>;
  timeoutMs: number;
  maxOutputBytes: number;
  /** How far the guest lowers its own priority for a processor, as `nice` does. */
  niceness?: number;
  /** Kills the sandbox, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** stdout and stderr, as one stream. */
  onLog: (chunk: Buffer) => void;
  /** Gets the connections to `GUEST.origin` and the network's ports, with any TLS still on. Without it they are closed. */
  onConnection?: (socket: Duplex) => void;
  onModules?: (modules: LoadedModules) => void;
  /** Without it, the guest's clocks, random values and timers are left as they are. */
  recorder?: Recorder;
}

export interface Failure {
  code:
    'AGENT_ERROR' | 'TIMEOUT' | 'OUT_OF_MEMORY' | 'OUTPUT_INVALID' | 'APPROVAL_REJECTED' | 'OUTCOME_UNKNOWN';
  message: string;
}

export type Outcome = { output: Json; failure?: undefined } | { failure: Failure };

/** A sandbox that has run none of its code yet. */
export interface PreparedSandbox {
  /** Settles once the guest has ended and all of its log has been delivered. Whatever it left is killed. */
  start(launch: Launch): Promise<Outcome>;
  discard(): Promise<void>;
}

/** A driver. It owns its toolchain: the interpreters, their installers, and the kit that it puts at `GUEST.kit`. */
export abstract class Sandbox {
  /**
   * Names the interpreter's binary interface. An image runs only on the one that it was built for.
   * Node's name begins with `node-` and its major version, for which TypeScript is compiled.
   */
  abstract identify(runtime: Runtime): Promise<string>;
  abstract prepare(spec: SandboxSpec): Promise<PreparedSandbox>;
}

export class SandboxUnavailableError extends MachineFault {
  constructor(message: string, need?: string) {
    super('SANDBOX_UNAVAILABLE', message, need);
  }
}

/** Whoever provides the sandbox has ended it under its guest, as at the end of the longest life that they allow. */
export class SandboxWithdrawnError extends SandboxUnavailableError {}
