// Installs what is missing, and builds what is stale. It uses only Node's own modules, since it runs first.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));

const works = (command, ...args) => spawnSync(command, args, { stdio: 'ignore' }).status === 0;
const onPath = (name) => works('sh', '-c', `command -v ${name}`);
const python = process.env.PAWL_PYTHON || 'python3';

const NEEDS = [
  { present: () => onPath('bwrap'), 'apt-get': 'bubblewrap', dnf: 'bubblewrap', pacman: 'bubblewrap' },
  {
    present: () => onPath('prlimit') && onPath('setpriv'),
    'apt-get': 'util-linux',
    dnf: 'util-linux',
    pacman: 'util-linux',
  },
  {
    present: () => onPath('initdb') || works('sh', '-c', 'ls /usr/lib/postgresql/*/bin/initdb'),
    'apt-get': 'postgresql',
    dnf: 'postgresql-server',
    pacman: 'postgresql',
  },
  {
    present: () => works(python, '-c', 'import pip'),
    'apt-get': 'python3-pip',
    dnf: 'python3-pip',
    pacman: 'python-pip',
  },
];

const INSTALL = {
  'apt-get': 'apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends',
  dnf: 'dnf install -y',
  pacman: 'pacman -S --needed --noconfirm',
};

function fail(message) {
  console.error(message);
  process.exit(1);
}

function installSystemPackages() {
  const missing = NEEDS.filter(({ present }) => !present());
  if (missing.length === 0) return;
  const manager = Object.keys(INSTALL).find(onPath);
  if (!manager)
    fail(`Install these with your package manager: ${missing.map((need) => need['apt-get']).join(', ')}.`);
  const command = `${INSTALL[manager]} ${missing.map((need) => need[manager]).join(' ')}`;
  const [program, ...args] = [...(process.getuid() === 0 ? [] : ['sudo']), 'sh', '-c', command];
  console.error(`Installing what Pawl needs: ${command}`);
  if (spawnSync(program, args, { stdio: 'inherit' }).status !== 0)
    fail(`Run this as root, and try again:\n\n  ${command}\n`);
}

function changedAt(path) {
  if (!existsSync(path)) return 0;
  const inside = statSync(path).isDirectory()
    ? readdirSync(path).map((name) => changedAt(join(path, name)))
    : [];
  return Math.max(statSync(path).mtimeMs, ...inside);
}

function refresh(product, sources, ...npmArguments) {
  if (sources.every((source) => changedAt(source) <= changedAt(product))) return;
  if (spawnSync('npm', npmArguments, { stdio: 'inherit' }).status !== 0)
    fail(`npm ${npmArguments.join(' ')} failed.`);
}

if (process.platform !== 'linux')
  fail("Pawl's sandbox needs Linux. On Windows use WSL 2, and on macOS a virtual machine.");
installSystemPackages();
refresh(
  'node_modules/.package-lock.json',
  ['package-lock.json'],
  'ci',
  '--include=dev',
  '--ignore-scripts',
  '--no-audit',
  '--no-fund',
);
refresh('dist/src/cli/main.js', ['src', 'migrations', 'package-lock.json'], 'run', '--silent', 'build');
