// A short form of the drivers' contract, for an operator's own account. It needs no database.
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { HttpSettings } from '../../platform/http/index.js';
import { MIB, PlatformSettings, readSettings, sha256, type Variables } from '../../platform/index.js';
import { DataFolder } from '../../platform/storage/index.js';
import { Runtime } from '../../runtimes/index.js';
import { readProgram } from '../guest-programs.js';
import { SandboxUnavailableError, type Launch, type Outcome, type Sandbox, type Work } from '../sandbox.js';
import { Account } from './account.js';
import type { BaseRecords } from './base.store.js';
import { Bases } from './bases.js';
import { Cells } from './cells.js';
import { E2bSandbox } from './e2b-sandbox.js';
import { E2bSettings } from './e2b.settings.js';
import { Template } from './template.js';
import { packTree } from './toolbox.js';

const RESOURCES = { memoryMib: 128, processes: 16, scratchMib: 1 };
/** More than one stream carries, so that a second has to take over. */
const LOG_MIB = 14;

type Run = (argument: string, launch?: Partial<Launch>, work?: Work) => Promise<Outcome>;

export async function checkAccount(variables: Variables): Promise<string> {
  const settings = readSettings(E2bSettings, variables);
  return describe(new Template(new Account(settings, readSettings(HttpSettings, variables)), settings));
}

export async function tryAccount(variables: Variables): Promise<string> {
  const settings = readSettings(E2bSettings, variables);
  const account = new Account(settings, readSettings(HttpSettings, variables));
  const template = new Template(account, settings);
  const found = await describe(template);
  const snapshots = new Map<string, string>();
  const dataDir = await mkdtemp(join(tmpdir(), 'pawl-trial-'));
  try {
    const data = new DataFolder({ ...new PlatformSettings(), dataDir });
    const cells = new Cells(new Bases(account, template, recordsIn(snapshots), data), data);
    const token = randomUUID();
    const layer = await packTree(data, new Map([['uploaded.py', Buffer.from(`TOKEN = "${token}"`)]]));
    const run = await runnerOn(new E2bSandbox(template, cells), layer);
    await tryOrdinaryWork(run, token);
    await tryEndings(run);
    return `${found} Layers, files, logs, the gateway, limits and a cancel work there.`;
  } finally {
    await rm(dataDir, { recursive: true, force: true });
    for (const id of snapshots.values()) await account.deleteSnapshot(id);
  }
}

async function describe(template: Template): Promise<string> {
  const { interpreters, memoryMib } = await template.toolchain();
  return `E2B's template has Python ${interpreters.PYTHON.version}, Node.js ${interpreters.NODE.version} and ${memoryMib} MiB of memory.`;
}

async function tryOrdinaryWork(run: Run, token: string): Promise<void> {
  let [logged, takenOut] = [0, ''];
  const outcome = await run(
    `${LOG_MIB}`,
    { onLog: (chunk) => (logged += chunk.length), onConnection: (socket) => socket.pipe(socket) },
    { files: new Map(), takeOut: async (folder) => void (takenOut = await text(folder.read('out'))) },
  );
  if (outcome.failure) throw new SandboxUnavailableError(`A guest at E2B failed. ${outcome.failure.message}`);
  insistThatAGuest({
    ...(outcome.output as Record<string, boolean>),
    'delivers its whole log': logged === LOG_MIB * MIB,
    'finds its layer, and leaves its files': takenOut === token,
  });
}

async function tryEndings(run: Run): Promise<void> {
  const { failure } = await run('hog');
  const cancel = new AbortController();
  const ending = await run('stay', { signal: cancel.signal, onLog: () => cancel.abort() }).catch(
    (error: unknown) => error,
  );
  insistThatAGuest({
    'is held to its memory': failure?.code === 'OUT_OF_MEMORY',
    'can be cancelled': cancel.signal.aborted && ending === cancel.signal.reason,
  });
}

function insistThatAGuest(claims: Record<string, boolean>): void {
  const untrue = Object.keys(claims).filter((claim) => !claims[claim]);
  if (untrue.length > 0)
    throw new SandboxUnavailableError(`At E2B it is not true that a guest ${untrue.join(', or that it ')}.`);
}

async function runnerOn(sandbox: Sandbox, tar: Buffer): Promise<Run> {
  const runtime = Runtime.PYTHON;
  const code = await readProgram(runtime, [join(import.meta.dirname, 'guest', 'trial')]);
  const layer = { digest: sha256(tar), read: () => Readable.from([tar]) };
  const usual = {
    entry: 'trial.py',
    params: {},
    timeoutMs: 120_000,
    maxOutputBytes: MIB,
    onLog: () => undefined,
  };
  return async (argument, launch, work) => {
    const prepared = await sandbox.prepare({ runtime, code, layer, work, resources: RESOURCES });
    return prepared.start({ ...usual, args: [argument], ...launch });
  };
}

const recordsIn = (snapshots: Map<string, string>): BaseRecords => ({
  use: async (name) => snapshots.get(name),
  record: async (name, id) => void snapshots.set(name, id),
  unused: async () => [],
  forget: async () => undefined,
});
