import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { press, see, useBrowser } from '../support/browser.js';
import { ROOT } from '../support/cli.js';
import { blocksOf } from '../support/docs.js';
import { folderOf } from '../support/folders.js';
import { leftovers } from '../support/leftovers.js';
import { ADMIN_KEY, usePawl } from '../support/pawl.js';
import { firingsOf, makeDue } from '../support/triggers.js';
import { until } from '../support/until.js';

const pawl = usePawl();
const browser = useBrowser();

/** The README's blocks of commands, and a shell in its folder to type them into. */
function readme(example: string) {
  function start(script: string) {
    const shell = spawn('bash', ['-ec', `pawl() { node "$MAIN" "$@"; }\n${script}`], {
      cwd: join(ROOT, 'examples', example),
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
      env: {
        ...process.env,
        ...{ MAIN: join(ROOT, 'dist/src/cli/main.js'), XDG_CONFIG_HOME: folderOf(), NO_COLOR: '1' },
        ...{ PAWL_URL: pawl.url, PAWL_KEY: ADMIN_KEY, PORT: '0' },
      },
    });
    const printed = { stdout: '', stderr: '' };
    shell.stdout.on('data', (text) => (printed.stdout += text));
    shell.stderr.on('data', (text) => (printed.stderr += text));
    leftovers.file.push(async () => void (shell.exitCode === null && process.kill(-shell.pid!)));
    return { shell, printed };
  }

  async function type(script: string) {
    const { shell, printed } = start(script);
    const [code] = await once(shell, 'close');
    expect(code, printed.stdout + printed.stderr).toBe(0);
    return printed.stdout;
  }

  return { blocks: blocksOf(`examples/${example}/README.md`, 'sh'), start, type };
}

it('has a chat agent that remembers each visitor, and streams into its page', async () => {
  const { blocks, start, type } = readme('chat');
  expect(await type(blocks[0]!)).toMatch(
    /"Hello\."[^]*mock answer[^]*"What did I just say\?"[^]*mock answer/,
  );

  const { printed } = start(blocks[1]!);
  const url = await until(() => /http:\S+/.exec(printed.stdout)?.[0]);
  async function say(page: Awaited<ReturnType<typeof browser.visit>>, message: string, remembered: number) {
    await page.getByLabel('Message').fill(message);
    await press(page, 'Send');
    await see(page, `It remembers ${remembered} earlier messages.`);
    const lastTurn = async () => (await page.locator('[role=log] p').allTextContents()).slice(-2);
    await expect.poll(lastTurn, { timeout: 60_000 }).toEqual([message, 'This is a mock answer.']);
  }
  const page = await browser.visit(url, [pawl.url]);
  await say(page, '<b>Hello</b>', 0);
  await page.reload();
  await say(page, 'Again', 2);
  await say(await browser.visit(url, [pawl.url]), 'I am new here', 0);

  await page.getByLabel('Message').fill('a'.repeat(4001));
  await press(page, 'Send');
  await see(page, /Not sent: .*4,?000/);
});

it('has a poller that announces each order once, by hand and by its schedule', async () => {
  const { blocks, type } = readme('poller');
  const [byHand, schedule, reset] = blocks as [string, string, string];
  expect((await type(byHand)).replace(/\s/g, '')).toMatch(/"announced":\[1,2\].*"announced":\[3,4\]\}4$/);

  await type(schedule);
  await makeDue(pawl, 'orders');
  const { run } = await until(async () => (await firingsOf(pawl, 'schedules', 'orders'))[0]);
  expect((await pawl.waitForRun(run.id)).output).toEqual({ announced: [5] });

  await type(reset);
  expect(JSON.parse(await type('pawl run poller --json')).output).toEqual({ announced: [1, 2] });
});

it('has a researcher that fans out, asks a person, and attaches its report', async () => {
  const { blocks, type } = readme('researcher');
  const id = (await type(blocks[0]!)).trim().split('\n').at(-1)!;
  const question = await until(
    async () => (await pawl.run(id, 'pendingApprovals { id }')).pendingApprovals[0],
  );

  const printed = await type(blocks[1]!.replaceAll('QUESTION_ID', question.id).replace('RUN_ID', id));
  expect(printed).toContain('Publish these findings on heat pumps?');
  const sections = ['History', 'Costs', 'Risks'].map((angle) => `## ${angle}\n\nThis is a mock answer.\n`);
  expect(printed).toContain(['# Heat pumps in brief\n', ...sections].join('\n'));
  expect(await pawl.run(id, 'output costUsd children { status }')).toEqual({
    output: { published: true },
    costUsd: expect.closeTo(0.06),
    children: Array(3).fill({ status: 'SUCCEEDED' }),
  });
});
