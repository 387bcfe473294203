import { posix } from 'node:path';
import { Injectable } from '@nestjs/common';
import semver from 'semver';
import { sha256 } from '../../platform/index.js';
import type { Runtime } from '../../runtimes/index.js';
import { DESCRIBE_PYTHON, reservedBytesOf, USABLE_NODE, type Interpreter } from '../machine/interpreters.js';
import { quote } from '../machine/quote.js';
import { SandboxUnavailableError } from '../sandbox.js';
import { Account } from './account.js';
import { E2bSettings } from './e2b.settings.js';
import type { Machine } from './machine.js';

const PROGRAMS = ['bwrap', 'python3', 'node', 'npm', 'prlimit', 'mkfifo', 'tar'];

/** Each part prints one line. The last differs when a system package does. */
const DESCRIBE = `
for name in ${PROGRAMS.join(' ')}; do [ -x "$(command -v $name)" ] || lacking="$lacking $name"; done
[ -z "$lacking" ] || { echo "The template lacks$lacking. Build it as docs/guides/e2b.md says." >&2; exit 1; }
python3 -c ${quote(DESCRIBE_PYTHON)}
node -p 'JSON.stringify([process.versions.node, process.arch, process.execPath])'
dirname "$(dirname "$(realpath "$(command -v npm)")")"
getconf GNU_LIBC_VERSION
{ cat /var/lib/dpkg/status 2>/dev/null || :; } | sha256sum`;

export interface Toolchain {
  interpreters: Record<Runtime, Interpreter>;
  /** Of a whole machine. */
  memoryMib: number;
  /** Differs for templates that hold different things. */
  digest: string;
}

/** The template that the operator has built at E2B. Its interpreters are this driver's toolchain. */
@Injectable()
export class Template {
  private known?: Promise<Toolchain>;

  constructor(
    private readonly account: Account,
    private readonly settings: E2bSettings,
  ) {}

  /** It takes a machine to find out, once for each process. */
  toolchain(): Promise<Toolchain> {
    return (this.known ??= this.withMachine((machine) => this.describe(machine)).catch((error: unknown) => {
      this.known = undefined;
      throw error;
    }));
  }

  /** Lends a machine that is known to hold this toolchain. */
  withMachineOf<T>({ digest }: Toolchain, use: (machine: Machine) => Promise<T>): Promise<T> {
    return this.withMachine(async (machine) => {
      const found = await this.describe(machine);
      if (found.digest === digest) return use(machine);
      this.known = Promise.resolve(found);
      throw new SandboxUnavailableError("E2B's template has been built anew. Try again.");
    });
  }

  private async withMachine<T>(use: (machine: Machine) => Promise<T>): Promise<T> {
    const machine = await this.account.start(this.settings.template);
    return use(machine).finally(() => machine.end());
  }

  private async describe(machine: Machine): Promise<Toolchain> {
    const [printed, memoryMib] = await Promise.all([machine.run(DESCRIBE), machine.memoryMib()]);
    // A login shell may print a greeting first.
    const lines = printed.trim().split('\n').slice(-5);
    const [ofPython = '', ofNode = '', npm = '', libc = ''] = lines;
    const python = JSON.parse(ofPython) as Interpreter;
    const [version, arch, executable] = JSON.parse(ofNode) as [string, string, string];
    if (!semver.satisfies(version, USABLE_NODE))
      throw new SandboxUnavailableError(
        `E2B's template has Node.js ${version}. It needs 20.16, 22.3 or later.`,
      );
    // Native packages are chosen for the C library too.
    const place = `e2b-${libc.replace(' ', '')}`;
    const node: Interpreter = {
      identity: `node-${semver.major(version)}-linux-${arch}-${place}`,
      version,
      executable,
      reservedBytes: reservedBytesOf(version),
      libraries: posix.join(executable, '../../lib'),
      hostPackages: [posix.dirname(npm)],
      installer: npm,
    };
    return {
      interpreters: { PYTHON: { ...python, identity: `${python.identity}-${place}` }, NODE: node },
      memoryMib,
      digest: sha256([this.settings.template, memoryMib, ...lines].join('\n')),
    };
  }
}
