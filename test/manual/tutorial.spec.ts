import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { ROOT } from '../support/cli.js';
import { textOf } from '../support/docs.js';
import { folderOf } from '../support/folders.js';
import { useModelServer } from '../support/model-server.js';
import { usePackageIndex } from '../support/package-index.js';
import { until } from '../support/until.js';

const KEY = 'sk-the-key-of-the-reader';
const PLACEHOLDER = /\b[A-Z]+_ID\b/g;
/** A code block, the file that the sentence before it names, and the output that is shown after it. */
const STEP =
  /(?:`(?<file>[^`\n]+)`:\n\n)?```(?<language>\w+)\n(?<code>[^]*?)```\n(?:\n```text\n(?<shown>[^]*?)\n```)?/g;

const vendor = useModelServer();
const index = usePackageIndex();
const terminals: ReturnType<typeof type>[] = [];
afterAll(() => Promise.all(terminals.map((each) => each.interrupt())));

/** Types commands into a new terminal, and then the key, for a command that asks for it. */
function type(commands: string, cwd: string, env: object) {
  const script = `pawl() { node "$MAIN" "$@"; }\nexec 2>&1\n${commands}`;
  const shell = spawn('bash', ['-ec', script], { cwd, env: { ...process.env, ...env }, detached: true });
  const closed = once(shell, 'close').then(([code]) => (terminal.exitCode = code));
  const terminal = {
    screen: '',
    exitCode: undefined as number | null | undefined,
    interrupt: () => (terminal.exitCode === undefined && process.kill(-shell.pid!, 'SIGINT'), closed),
  };
  shell.stdout.setEncoding('utf8').on('data', (text) => (terminal.screen += text));
  shell.stdin.on('error', () => {}).end(`${KEY}\n`);
  return terminal;
}

/** In the output that the page shows, `...` stands for any text on its line, and a placeholder for an id. */
const patternOf = (shown: string) =>
  new RegExp(
    shown
      .split(/ ?\.\.\. ?/)
      .map((part) => part.replace(/[.*+?^${}()|[\]\\]/g, '\\$&'))
      .join('.*')
      .replace(PLACEHOLDER, '(?<$&>[0-9a-f-]{36})'),
  );

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

it('works as it is written, and prints what it shows', async () => {
  const openai = join(ROOT, 'node_modules', 'openai');
  index.tarballOf(openai, JSON.parse(readFileSync(join(openai, 'package.json'), 'utf8')));
  // Only addresses are changed: the vendor's for a stand-in, and the two ports for free ones.
  const page = textOf('docs/tutorial.md')
    .replace('https://api.openai.com', vendor.url)
    .replaceAll('8080', String(await freePort()))
    .replace('pawl dev\n', 'pawl dev --port 0\n');
  expect(page).toContain(`baseUrl: ${vendor.url}/v1`);
  const cwd = folderOf();
  const env = {
    ...index.variables(),
    MAIN: join(ROOT, 'dist/src/cli/main.js'),
    XDG_CONFIG_HOME: folderOf(),
    PAWL_DATA_DIR: folderOf(),
    NO_COLOR: '1',
  };
  const ids: Record<string, string> = {};

  for (const { groups } of page.matchAll(STEP)) {
    const { file, language, code, shown } = groups as Record<string, string>;
    if (language !== 'sh') {
      mkdirSync(dirname(join(cwd, file!)), { recursive: true });
      writeFileSync(join(cwd, file!), code!);
      continue;
    }
    const terminal = type(
      code!.replace(PLACEHOLDER, (name) => ids[name]!),
      cwd,
      env,
    );
    terminals.push(terminal);
    // A server, or a run that waits, prints what is shown and then stays.
    const expected = shown && patternOf(shown);
    await until(
      () => terminal.exitCode !== undefined || (expected && expected.test(terminal.screen)),
      90_000,
    );
    if (!expected) expect(terminal).toEqual({ ...terminal, exitCode: 0 });
    else expect(terminal.screen).toMatch(expected);
    if (expected) Object.assign(ids, expected.exec(terminal.screen)!.groups);
  }

  const shop = terminals.find(({ screen }) => screen.startsWith('The shop is open.'))!;
  expect(shop.screen).toBe('The shop is open.\nGET /orders/A-1001\nPOST /orders/A-1001/refund\n');
  expect(vendor.seen.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`, `Bearer ${KEY}`]);
}, 240_000);
