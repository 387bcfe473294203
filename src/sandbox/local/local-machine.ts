import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeTree, type FileTree } from '../../platform/storage/index.js';
import { Runtime } from '../../runtimes/index.js';
import type { Wire } from '../channel/multiplexer.js';
import { Relay } from '../channel/relay.js';
import { readKit } from '../guest-programs.js';
import type { Network } from '../network.js';
import { GUEST } from '../sandbox.js';
import { openProxy } from './proxy.js';
import { localVariables, type Places } from './variables.js';

export interface LocalGuest {
  runtime: Runtime;
  /** The program that runs it. */
  interpreter: string;
  network: Network;
  variables: Record<string, string>;
  /** It shares this process's stdin and stderr, as a debugger needs, and so the channel carries no log. */
  onTerminal: boolean;
  /** Where Node waits for a debugger. */
  inspectPort?: number;
}

/** The SDK, with all that it needs outside a sandbox. */
export const readLocalKit = async (runtime: Runtime): Promise<FileTree> =>
  (await readKit(runtime, import.meta.dirname)).files;

/** The far end of a channel, on an author's own machine. It has no sandbox, and writes nothing into the working copy. */
export class LocalMachine {
  readonly build: string;
  readonly kits: Places['kits'];
  private launches = 0;

  static async open(code: string): Promise<LocalMachine> {
    const machine = new LocalMachine(code, await realpath(await mkdtemp(join(tmpdir(), 'pawl-local-'))));
    await mkdir(machine.build);
    // An agent may start a program in the other language.
    for (const runtime of Object.values(Runtime)) {
      await mkdir(machine.kits[runtime]);
      await writeTree(machine.kits[runtime], await readLocalKit(runtime));
    }
    return machine;
  }

  private constructor(
    readonly code: string,
    private readonly scratch: string,
  ) {
    this.build = join(scratch, 'build');
    this.kits = { PYTHON: join(scratch, 'python'), NODE: join(scratch, 'node') };
  }

  /** Resolves with the guest's exit code. It is killed when the wire ends. */
  async run(wire: Wire, guest: LocalGuest): Promise<number> {
    const { runtime, interpreter, network, onTerminal, inspectPort } = guest;
    const { code, build, kits, scratch } = this;
    const certificateFile = join(scratch, 'authority.pem');
    const launchFile = join(scratch, `launch-${++this.launches}.json`);
    await writeFile(certificateFile, network.certificate);
    const relay = new Relay(wire);
    const detour = {
      port: await relay.listen(['tcp', '127.0.0.1', 0]),
      gatewayPorts: [Number(new URL(GUEST.origin).port), ...network.localPorts],
      certificate: network.certificate,
    };
    const { url: proxy, server } = await openProxy(detour);
    const places = { code, build, kits, launchFile, certificateFile, interpreter };
    const words =
      runtime === Runtime.PYTHON
        ? ['-B', '-u', '-X', 'utf8', join(kits.PYTHON, 'start_local.py')]
        : [join(kits.NODE, 'start-local.js'), ...(inspectPort === undefined ? [] : [`${inspectPort}`])];
    try {
      const variables = localVariables(places, { ...detour, proxy }, guest.variables);
      return await relay.run({ command: [interpreter, ...words], folder: code, variables, onTerminal });
    } finally {
      server.close().closeAllConnections();
    }
  }

  close(): Promise<void> {
    return rm(this.scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
