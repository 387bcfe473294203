import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Injectable } from '@nestjs/common';
import { messageOf, TextSetting } from '../../platform/index.js';
import { Runtime } from '../../runtimes/index.js';
import { SandboxUnavailableError } from '../sandbox.js';

export class InterpreterSettings {
  /** The interpreter that builds and runs Python agents. */
  @TextSetting('PAWL_PYTHON') python = 'python3';
}

export interface Interpreter {
  identity: string;
  executable: string;
  /** The folder of its standard and shared libraries. */
  libraries: string;
  /** Where the machine's own packages are, which no guest should see. */
  hostPackages: string[];
  /** The folder of pip or npm. */
  installer: string | null;
}

// `python3` may be a shim or a virtual environment, so the interpreter itself says where it lives.
const DESCRIBE_PYTHON = `
import importlib.util, json, os, site, sys, sysconfig
assert sys.version_info >= (3, 10), "Python 3.10 or later is needed"
pip = importlib.util.find_spec("pip")
print(json.dumps({
    "identity": f"{sys.implementation.cache_tag}-{sysconfig.get_platform()}",
    "executable": os.path.realpath(sys._base_executable),
    "libraries": os.path.realpath(os.path.dirname(sysconfig.get_path("stdlib"))),
    "hostPackages": [os.path.realpath(path) for path in site.getsitepackages([sys.base_prefix])],
    "installer": pip and os.path.realpath(os.path.dirname(pip.origin)),
}))`;

/** The Python and the Node.js of this machine. */
@Injectable()
export class Interpreters {
  private python?: Promise<Interpreter>;
  private readonly node = describeNode();

  constructor(private readonly settings: InterpreterSettings) {}

  async get(runtime: Runtime): Promise<Interpreter> {
    const interpreter = runtime === Runtime.NODE ? this.node : await (this.python ??= this.describePython());
    if (!interpreter.executable.startsWith('/tmp/')) return interpreter;
    throw new SandboxUnavailableError(
      `${interpreter.executable} is under /tmp, which each sandbox replaces with its own. Install it elsewhere.`,
    );
  }

  async installer(runtime: Runtime): Promise<string> {
    const { installer } = await this.get(runtime);
    if (installer) return installer;
    throw new SandboxUnavailableError(
      runtime === Runtime.PYTHON
        ? `${this.settings.python} has no pip. Install it (apt-get install python3-pip), and restart Pawl.`
        : `There is no npm beside ${process.execPath}. Install it, and restart Pawl.`,
      `installer:${runtime}`,
    );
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

function describeNode(): Interpreter {
  const executable = realpathSync(process.execPath);
  const npm = join(dirname(executable), 'npm');
  const libraries = join(executable, '..', '..', 'lib');
  return {
    identity: `node-${process.versions.node.split('.')[0]}-${process.platform}-${process.arch}`,
    executable,
    libraries,
    hostPackages: [join(libraries, 'node_modules')],
    installer: existsSync(npm) ? join(realpathSync(npm), '..', '..') : null,
  };
}
