import { findLossyJson, isRecord, MIB, type Json } from '../platform/index.js';
import { LOST, type Guest } from './guest.js';
import type { Failure, Launch, LoadedModules, Outcome, Resources } from './sandbox.js';

const NEWLINE = 0x0a;
const ENVELOPE_BYTES = 64 * 1024;
const LAST_WORDS_BYTES = 8192;
const MAX_MESSAGE_LENGTH = 4000;
/** Far more than the names of every module of a large layer. */
const MAX_MODULES_LENGTH = 2 * MIB;
const MAX_NOTE_LENGTH = 500;
const NATIVE_OUT_OF_MEMORY = /out of memory|allocation failed|bad_alloc|process OOM/i;
const REPORTABLE: readonly unknown[] = [
  'AGENT_ERROR',
  'OUT_OF_MEMORY',
  'OUTPUT_INVALID',
  'APPROVAL_REJECTED',
  'OUTCOME_UNKNOWN',
];

/**
 * Works out how a guest ended from what it sent over its channel, which is one JSON message a line.
 * The agent can write there too, so every message is treated as the agent's own word.
 */
export class GuestReport {
  private saidGoodbye = false;
  private unfinished: Buffer[] = [];
  private unfinishedBytes = 0;
  private lastWords: Buffer = Buffer.alloc(0);
  private modulesLength = 0;
  private output: Json = null;
  private claimed?: Failure;
  private verdict?: Failure;

  constructor(
    private readonly launch: Pick<Launch, 'maxOutputBytes' | 'timeoutMs' | 'recorder' | 'onModules'>,
    private readonly resources: Resources,
    private readonly guest: Pick<Guest, 'kill' | 'dismiss'>,
  ) {}

  readLog(chunk: Buffer): void {
    const recent = chunk.length < LAST_WORDS_BYTES ? Buffer.concat([this.lastWords, chunk]) : chunk;
    this.lastWords = recent.subarray(-LAST_WORDS_BYTES);
  }

  readChannel(chunk: Buffer): void {
    for (let start = 0; start < chunk.length && !this.verdict && !this.saidGoodbye;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline === -1 ? chunk.length : newline;
      this.unfinished.push(chunk.subarray(start, end));
      this.unfinishedBytes += end - start;
      if (this.unfinishedBytes > this.launch.maxOutputBytes + ENVELOPE_BYTES) {
        this.stop(
          'OUTPUT_INVALID',
          `The output is over the limit of ${this.launch.maxOutputBytes / MIB} MiB.`,
        );
      } else if (newline !== -1) {
        this.readMessage(Buffer.concat(this.unfinished).toString());
        this.unfinished = [];
        this.unfinishedBytes = 0;
      }
      start = end + 1;
    }
  }

  timeOut(): void {
    this.stop('TIMEOUT', `It ran past its time limit of ${this.launch.timeoutMs / 1000} s.`);
  }

  runOutOfMemory(): void {
    this.stop('OUT_OF_MEMORY', `It ran past its memory limit of ${this.resources.memoryMib} MiB.`);
  }

  outcome(foundExitCode: number): Outcome {
    const exitCode = this.saidGoodbye ? 0 : foundExitCode;
    const crashedForMemory = exitCode > 128 && NATIVE_OUT_OF_MEMORY.test(this.lastWords.toString());
    if (crashedForMemory || (exitCode !== 0 && this.claimed?.code === 'OUT_OF_MEMORY')) this.runOutOfMemory();
    if (this.verdict) return { failure: this.verdict };
    if (exitCode === LOST) throw new Error('A sandbox was killed from outside.');
    if (exitCode === 0) {
      const lossy = findLossyJson(this.output, 'output', { largeNumbers: true });
      return lossy
        ? { failure: { code: 'OUTPUT_INVALID', message: lossy.message } }
        : { output: this.output };
    }
    return { failure: this.claimed ?? { code: 'AGENT_ERROR', message: `It exited with code ${exitCode}.` } };
  }

  private readMessage(line: string): void {
    const message = parseMessage(line);
    if (message?.type === 'output') {
      this.output = (message.value ?? null) as Json;
    } else if (message?.type === 'tape') {
      this.launch.recorder?.take(message, line.length);
    } else if (message?.type === 'modules') {
      if ((this.modulesLength += line.length) <= MAX_MODULES_LENGTH)
        this.launch.onModules?.(modulesIn(message));
    } else if (message?.type === 'exit') {
      this.saidGoodbye = true;
      this.guest.dismiss();
    } else if (
      message?.type === 'failure' &&
      REPORTABLE.includes(message.code) &&
      typeof message.message === 'string'
    ) {
      this.claimed = {
        code: message.code as Failure['code'],
        message: message.message.slice(0, MAX_MESSAGE_LENGTH),
      };
    } else {
      this.stop('AGENT_ERROR', "It wrote to file descriptor 3, which is Pawl's channel.");
    }
  }

  private stop(code: Failure['code'], message: string): void {
    this.verdict ??= { code, message };
    this.guest.kill();
  }
}

function modulesIn({ loaded, reasons }: Record<string, unknown>): LoadedModules {
  const isText = (value: unknown): value is string =>
    typeof value === 'string' && value.length <= MAX_NOTE_LENGTH;
  const explained = Object.entries(isRecord(reasons) ? reasons : {});
  return {
    loaded: Array.isArray(loaded) ? loaded.filter(isText) : [],
    reasons: Object.fromEntries(explained.filter((each): each is [string, string] => each.every(isText))),
  };
}

function parseMessage(line: string): Record<string, unknown> | null {
  try {
    const message: unknown = JSON.parse(line);
    return isRecord(message) ? message : null;
  } catch {
    return null;
  }
}
