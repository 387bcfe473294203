import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Injectable } from '@nestjs/common';
import semver from 'semver';
import { messageOf, MIB, TextSetting } from '../../platform/index.js';
import { Runtime } from '../../runtimes/index.js';
import { SandboxUnavailableError } from '../sandbox.js';

export class InterpreterSettings {
  /** The interpreter that builds and runs Python agents. */
  @TextSetting('PAWL_PYTHON') python = 'python3';
  /** The Node.js that builds and runs TypeScript agents, with its npm beside it. Without it, the server's own does. */
  @TextSetting('PAWL_NODE') node?: string;
}

export interface Interpreter {
  identity: string;
  /** Its exact release, such as `24.1.0`. */
  version: string;
  executable: string;
  /** What it maps and leaves untouched, which costs no memory and still counts against a process's data limit. */
  reservedBytes?: number;
  /** The folder of its standard and shared libraries. */
  libraries: string;
  /** Where the machine's own packages are, which no guest should see. */
  hostPackages: string[];
  /** The folder of pip or npm. */
  installer: string | null;
}

// `python3` may be a shim or a virtual environment, so the interpreter itself says where it lives.
export const DESCRIBE_PYTHON = `
import importlib.util, json, os, site, sys, sysconfig
assert sys.version_info >= (3, 10), "Python 3.10 or later is needed"
pip = importlib.util.find_spec("pip")
print(json.dumps({
    "identity": f"{sys.implementation.cache_tag}-{sysconfig.get_platform()}",
    "version": ".".join(map(str, sys.version_info[:3])),
    "executable": os.path.realpath(sys._base_executable),
    "libraries": os.path.realpath(os.path.dirname(sysconfig.get_path("stdlib"))),
    "hostPackages": [os.path.realpath(path) for path in site.getsitepackages([sys.base_prefix]) if os.path.isdir(path)],
    "installer": pip and os.path.realpath(os.path.dirname(pip.origin)),
}))`;

// As with Python, the name may lead to a version manager's shim.
const DESCRIBE_NODE = 'JSON.stringify({ execPath: process.execPath, version: process.versions.node })';
/** The first releases that have `process.getBuiltinModule`, which the guest's kit needs. */
export const USABLE_NODE = '^20.16 || >=22.3';
/** A later V8 maps 512 MiB for the code of each thread. This is for the main one and eight workers. */
const CODE_RANGES_BYTES = 9 * 512 * MIB;

export const reservedBytesOf = (node: string): number => (semver.major(node) > 20 ? CODE_RANGES_BYTES : 0);

/** The Python and the Node.js that agents get on this machine. */
@Injectable()
export class Interpreters {
  private python?: Promise<Interpreter>;
  private node?: Promise<Interpreter>;

  constructor(private readonly settings: InterpreterSettings) {}

  async get(runtime: Runtime): Promise<Interpreter> {
    const interpreter = await (runtime === Runtime.NODE
      ? (this.node ??= this.findNode())
      : (this.python ??= this.describePython()));
    if (!interpreter.executable.startsWith('/tmp/')) return interpreter;
    throw new SandboxUnavailableError(
      `${interpreter.executable} is under /tmp, which each sandbox replaces with its own. Install it elsewhere.`,
    );
  }

  async installer(runtime: Runtime): Promise<string> {
    const { installer, executable } = await this.get(runtime);
    if (installer) return installer;
    throw new SandboxUnavailableError(
      runtime === Runtime.PYTHON
        ? `${this.settings.python} has no pip. Install it (apt-get install python3-pip), and restart Pawl.`
        : `There is no npm beside ${executable}. Install it, and restart Pawl.`,
      `installer:${runtime}`,
    );
  }

  private async findNode(): Promise<Interpreter> {
    const { node } = this.settings;
    if (!node) return describeNode(process.execPath, process.versions.node);
    try {
      // The server's own options may be unknown to another release.
      const env = { ...process.env, NODE_OPTIONS: undefined };
      const { stdout } = await promisify(execFile)(node, ['-p', DESCRIBE_NODE], { cwd: '/', env });
      const { execPath, version } = JSON.parse(stdout) as Record<'execPath' | 'version', string>;
      if (!semver.satisfies(version, USABLE_NODE)) throw new Error(`it is ${version}`);
      return describeNode(execPath, version);
    } catch (error) {
      this.node = undefined;
      const cause = messageOf(error).trim().split('\n').at(-1);
      throw new SandboxUnavailableError(
        `Cannot use ${node} (${cause}). Set PAWL_NODE to the program of Node.js 20.16, 22.3 or later.`,
      );
    }
  }

  private async describePython(): Promise<Interpreter> {
    try {
      const { stdout } = await promisify(execFile)(this.settings.python, ['-c', DESCRIBE_PYTHON], {
        cwd: '/',
      });
      return JSON.parse(stdout) as Interpreter;
    } catch (error) {
      this.python = undefined;
      const cause = messageOf(error).trim().split('\n').at(-1);
      throw new SandboxUnavailableError(
        `Cannot use ${this.settings.python} (${cause}). Install Python (apt-get install python3 python3-pip), or set PAWL_PYTHON.`,
      );
    }
  }
}

function describeNode(execPath: string, version: string): Interpreter {
  const executable = realpathSync(execPath);
  const npm = join(dirname(executable), 'npm');
  const libraries = join(executable, '..', '..', 'lib');
  return {
    identity: `node-${semver.major(version)}-${process.platform}-${process.arch}`,
    version,
    executable,
    reservedBytes: reservedBytesOf(version),
    libraries,
    hostPackages: [join(libraries, 'node_modules')],
    installer: existsSync(npm) ? join(realpathSync(npm), '..', '..') : null,
  };
}
