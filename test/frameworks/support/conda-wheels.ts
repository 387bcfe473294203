import { execFile, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'pawl-tests');
/** From the project's root, since the benchmark runs a bundled copy. */
const THIS_FILE = 'test/frameworks/support/conda-wheels.ts';
const TOOLS = ['patchelf', 'wheel'];
const NOT_REPACKED = ['python', 'pip', 'setuptools', ...TOOLS];

const run = async (program: string, ...args: string[]) =>
  (await promisify(execFile)(program, args)).stdout.trim();

/**
 * The paths of wheels of these conda-forge packages and of all that they need, for the sandbox's Python.
 * They are made once, and kept in the user's cache folder until the specs or this file change.
 */
export async function condaWheels(specs: string[]) {
  const python = process.env.PAWL_PYTHON || 'python3';
  const version = await run(python, '-c', 'import sysconfig; print(sysconfig.get_python_version())');
  const recipe = [version, process.arch, ...specs, await readFile(THIS_FILE, 'utf8')].join('\n');
  const folder = join(CACHE, `wheels-${createHash('sha256').update(recipe).digest('hex').slice(0, 16)}`);
  if (!existsSync(folder)) await makeWheels(specs, version, folder);
  return (await readdir(folder)).map((file) => join(folder, file));
}

async function makeWheels(specs: string[], python: string, folder: string) {
  if (spawnSync('micromamba', ['--version']).error)
    throw new Error('These tests get their Python packages from conda-forge. Put micromamba on your PATH.');
  await mkdir(CACHE, { recursive: true });
  const work = await mkdtemp(join(CACHE, 'work-'));
  const [prefix, wheels] = [join(work, 'env'), join(work, 'wheels')];
  try {
    const options = ['--yes', '--quiet', '--override-channels', '--channel=conda-forge', '--no-pyc'];
    await run('micromamba', 'create', ...options, '-p', prefix, `python=${python}`, ...TOOLS, ...specs);
    await mkdir(wheels);
    for (const { name, files } of await packagesIn(prefix, `lib/python${python}/site-packages/`)) {
      const tree = join(work, 'trees', name);
      for (const [path, source] of files) await cp(source, join(tree, path), { dereference: true });
      for (const [path] of files)
        if (path.endsWith('.so')) await bundleLibraries(prefix, join(tree, path), join(tree, `${name}.libs`));
      await describeAsWheel(tree, python);
      await run(join(prefix, 'bin/python'), '-m', 'wheel', 'pack', '--dest-dir', wheels, tree);
    }
    // Another run may have made the same wheels meanwhile.
    await rename(wheels, folder).catch((error) => existsSync(folder) || Promise.reject(error));
  } finally {
    await rm(work, { recursive: true });
  }
}

/** An environment's Python packages. Each file is its path in a wheel, and where it is now. */
async function packagesIn(prefix: string, sitePackages: string) {
  const records = (await readdir(join(prefix, 'conda-meta'))).filter((file) => file.endsWith('.json'));
  const packages: { name: string; files: [string, string][] }[] = [];
  for (const record of records) {
    const { name, files } = JSON.parse(await readFile(join(prefix, 'conda-meta', record), 'utf8'));
    const own = (files as string[])
      .filter((path) => path.startsWith(sitePackages) && !/\.pyc$|\/direct_url\.json$/.test(path))
      .map((path): [string, string] => [path.slice(sitePackages.length), join(prefix, path)]);
    if (own.length > 0 && !NOT_REPACKED.includes(name)) packages.push({ name, files: own });
  }
  return packages;
}

/** Copies the environment's libraries that a binary needs into `libs`, and has it look for them there. */
async function bundleLibraries(prefix: string, binary: string, libs: string) {
  const patchelf = (...args: string[]) => run(join(prefix, 'bin/patchelf'), ...args);
  for (const needed of (await patchelf('--print-needed', binary)).split('\n')) {
    const source = join(prefix, 'lib', needed);
    if (!needed || !existsSync(source)) continue;
    // BLAS and LAPACK are names of one large library, which is copied once.
    const copy = join(libs, await patchelf('--print-soname', source));
    if (basename(copy) !== needed) await patchelf('--replace-needed', needed, basename(copy), binary);
    if (existsSync(copy)) continue;
    await cp(source, copy, { dereference: true });
    await bundleLibraries(prefix, copy, libs);
  }
  await patchelf('--set-rpath', `$ORIGIN/${relative(dirname(binary), libs)}`, binary);
}

/** Most packages come with a wheel's metadata. A few have an egg's. */
async function describeAsWheel(tree: string, python: string) {
  const egg = (await readdir(tree)).find((name) => name.endsWith('.egg-info'));
  if (!egg) return;
  const info = join(tree, `${egg.split('-', 2).join('-')}.dist-info`);
  await rename(join(tree, egg), info);
  await rename(join(info, 'PKG-INFO'), join(info, 'METADATA'));
  const tag = `py${python.replace('.', '')}-none-any`;
  await writeFile(join(info, 'WHEEL'), `Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: ${tag}\n`);
}
