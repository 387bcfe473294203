import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { transformSync } from 'esbuild';
import { condaWheels } from '../test/frameworks/support/conda-wheels.js';
import { PANDAS_SPECS, SPECS } from '../test/frameworks/support/packages.js';
import { folderOf } from '../test/support/folders.js';
import { usePackageIndex } from '../test/support/package-index.js';
import type { Workload } from './workloads.js';

const DESCRIBE_PYTHON =
  'import site, sys; print(sys._base_executable, sys.base_prefix, site.getsitepackages([sys.base_prefix])[0], sys.version.split()[0], sep="\\n")';
export const [PYTHON = '', PYTHON_PREFIX = '', HOST_PACKAGES = '', PYTHON_VERSION = ''] = execFileSync(
  process.env.PAWL_PYTHON || 'python3',
  ['-c', DESCRIBE_PYTHON],
  { encoding: 'utf8' },
).split('\n');

/** A workload with its packages, outside Pawl. Its bytecode is cached, or its TypeScript is compiled. */
export interface Installed {
  folder: string;
  /** To be started in that folder. */
  command: [string, ...string[]];
}

const run = promisify(execFile);
const installed = new Map<Workload, Promise<Installed>>();

const wheels = async (): Promise<string[]> => [
  ...(await condaWheels(SPECS.PYTHON)),
  ...(await condaWheels(PANDAS_SPECS)),
];

/** Serves conda-forge's Python packages on loopback, and returns the variable that points Pawl there. */
export async function servePackages(): Promise<Record<string, string>> {
  const server = createServer().listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const index = usePackageIndex((listener) => {
    server.on('request', listener);
    return { url: `http://127.0.0.1:${port}` };
  });
  for (const [file, path] of new Map((await wheels()).map((each) => [basename(each), each]))) {
    const [name, version] = file.split('-') as [string, string];
    index.add({ name: name.toLowerCase().replace(/[_.]+/g, '-'), version, file, bytes: readFileSync(path) });
  }
  return { AGENT_MIRROR_URL: index.variables().AGENT_MIRROR_URL };
}

export function install(workload: Workload): Promise<Installed> {
  const installer = workload.runtime === 'PYTHON' ? installPython : installNode;
  const made = installed.get(workload) ?? installer(workload);
  installed.set(workload, made);
  return made;
}

async function installPython({ source, packages }: Workload): Promise<Installed> {
  const cwd = folderOf({ 'agent.py': source });
  const links = [...new Set((await wheels()).map(dirname))].map((folder) => `--find-links=${folder}`);
  if (packages.length > 0)
    await run(PYTHON, ['-m', 'pip', 'install', '--no-index', ...links, '--target=.', ...packages], { cwd });
  await run(PYTHON, ['-m', 'compileall', '-q', '-b', 'agent.py'], { cwd });
  // Without `site` it sees none of this machine's own packages.
  return { folder: cwd, command: [PYTHON, ...(packages.length > 0 ? ['-S'] : []), 'agent.pyc'] };
}

async function installNode({ source, packages }: Workload): Promise<Installed> {
  const cwd = folderOf({ 'agent.mjs': transformSync(source, { loader: 'ts' }).code, 'package.json': '{}' });
  if (packages.length > 0) await run('npm', ['install', '--ignore-scripts', ...packages], { cwd });
  return { folder: cwd, command: [process.execPath, 'agent.mjs'] };
}

/** The workload as a process of its own, with no queue and no sandbox. Gives what it printed. */
export async function runBare(workload: Workload, variables: Record<string, string>): Promise<string> {
  const { folder, command } = await install(workload);
  // Node keeps compiled code there from version 22 on.
  const env = { ...variables, NODE_COMPILE_CACHE: join(folder, '.compiled') };
  return (await run(command[0], command.slice(1), { cwd: folder, env })).stdout;
}
