// Installs what is missing, and builds what is stale. It uses only Node's own modules, since it runs first.
// Usage: setup.mjs [serve | test | package]. To package, it installs no system package.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));

const works = (command, ...args) => spawnSync(command, args, { stdio: 'ignore' }).status === 0;
const onPath = (name) => works('sh', '-c', `command -v ${name}`);
const python = process.env.PAWL_PYTHON || 'python3';

const need = (present, debian, others = {}) => ({
  present,
  'apt-get': debian,
  dnf: debian,
  pacman: debian,
  ...others,
});

const TO_SERVE = [
  need(() => onPath('bwrap'), 'bubblewrap'),
  need(() => onPath('prlimit') && onPath('setpriv'), 'util-linux'),
  need(() => onPath('initdb') || works('sh', '-c', 'ls /usr/lib/postgresql/*/bin/initdb'), 'postgresql', {
    dnf: 'postgresql-server',
  }),
  need(() => works(python, '-c', 'import pip'), 'python3-pip', { pacman: 'python-pip' }),
];
const TO_TEST = [
  ...TO_SERVE,
  need(() => onPath('chromium'), 'chromium'),
  // The stand-in for E2B has the system's Python in its template.
  need(() => works('/usr/bin/python3', '-c', 'import pip'), 'python3-pip', { pacman: 'python-pip' }),
  need(() => onPath('git'), 'git'),
  need(() => onPath('curl'), 'curl'),
  need(() => onPath('openssl'), 'openssl'),
  need(() => onPath('pgbouncer') || existsSync('/usr/sbin/pgbouncer'), 'pgbouncer'),
  need(() => onPath('pg_dump'), 'postgresql-client', { dnf: 'postgresql', pacman: 'postgresql' }),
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

function installSystemPackages(needs) {
  if (process.platform !== 'linux')
    fail("Pawl's sandbox needs Linux. On Windows use WSL 2, and on macOS a virtual machine.");
  const missing = needs.filter(({ present }) => !present());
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

const isStale = (product, ...sources) => sources.some((source) => changedAt(source) > changedAt(product));

function npm(...args) {
  // What this prints goes to stderr, since `npm pack` answers on stdout.
  const { status } = spawnSync('npm', [...args, '--global=false', '--location=project'], {
    stdio: ['inherit', 2, 2],
  });
  if (status !== 0) fail(`npm ${args.join(' ')} failed.`);
}

const [purpose = 'serve'] = process.argv.slice(2);
if (purpose !== 'package') installSystemPackages(purpose === 'test' ? TO_TEST : TO_SERVE);

// As `prepare`, this runs inside an install, which from a git URL may have left out the dev dependencies.
const lockChanged = purpose !== 'package' && isStale('node_modules/.package-lock.json', 'package-lock.json');
if (lockChanged || !existsSync('node_modules/.bin/nest'))
  npm('ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error');

// The stamp is written last, so a build that failed or was cut short is made again.
if (
  isStale('dist/.built', 'src', 'migrations', 'dashboard', 'scripts', 'schema.graphql', 'package-lock.json')
) {
  console.error('Building Pawl');
  npm('run', '--silent', 'build');
  writeFileSync('dist/.built', '');
}
