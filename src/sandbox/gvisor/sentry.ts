import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import type { Occupant } from '../machine/memory/memory-cap.js';
import { idsIn } from '../machine/memory/usage.js';
import { SandboxUnavailableError } from '../sandbox.js';

const BLOCK_BYTES = 512;
/** gVisor gives freed pages back in the background. */
const RECLAIM_MS = 30;

/** The process that is a sandbox's kernel. It keeps all of the guest's memory and scratch files in one file. */
export class Sentry implements Occupant {
  private constructor(
    private readonly pid: number,
    private readonly memoryFile: string,
    /** What it held before any of the agent's code ran: the kernel, the relay and a bare interpreter. */
    readonly idleBytes: number,
  ) {}

  static async at(pid: number): Promise<Sentry> {
    const memoryFile = readdirSync(`/proc/${pid}/fd`)
      .map((descriptor) => `/proc/${pid}/fd/${descriptor}`)
      .find((path) => targetOf(path).startsWith('/memfd:runsc-memory'));
    if (!memoryFile)
      throw new SandboxUnavailableError(
        "This runsc does not show a sandbox's memory, so Pawl cannot limit it.",
      );
    return new Sentry(pid, memoryFile, await bytesOf(pid, memoryFile));
  }

  /** It runs the guest's code in processes that descend from it. */
  async hostPids(): Promise<string[]> {
    const children = new Map<string, string[]>();
    for (const pid of idsIn('/proc')) {
      const parent = parentOf(pid);
      children.set(parent, [...(children.get(parent) ?? []), pid]);
    }
    const familyOf = (pid: string): string[] => [pid, ...(children.get(pid) ?? []).flatMap(familyOf)];
    return familyOf(`${this.pid}`);
  }

  async holdsOver(bytes: number): Promise<boolean> {
    const isOver = async (): Promise<boolean> =>
      (await bytesOf(this.pid, this.memoryFile).catch(() => 0)) - this.idleBytes > bytes;
    return (await isOver()) && delay(RECLAIM_MS).then(isOver);
  }
}

/** With the kernel's own heap, which a guest can fill with pipes, sockets and empty files. */
async function bytesOf(pid: number, memoryFile: string): Promise<number> {
  const [{ blocks }, status] = await Promise.all([
    stat(memoryFile),
    readFile(`/proc/${pid}/status`, 'latin1'),
  ]);
  return blocks * BLOCK_BYTES + Number(/^RssAnon:\s+(\d+)/m.exec(status)?.[1] ?? 0) * 1024;
}

function parentOf(pid: string): string {
  try {
    return /^PPid:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1] ?? '';
  } catch {
    return ''; // It has ended since it was listed.
  }
}

function targetOf(link: string): string {
  try {
    return readlinkSync(link);
  } catch {
    return ''; // It has gone since it was listed.
  }
}
