import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { SPECS } from '../frameworks/support/packages.js';
import { ROOT, runPawl } from '../support/cli.js';
import { folderOf } from '../support/folders.js';
import { grant, LOOPBACK, useRecordingServer } from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';
import { aliasedShop, newName, pathWithPawl, runLocal, SHOP } from './support.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const run = (cwd: string, program: string, ...args: string[]) =>
  promisify(execFile)(program, args, { cwd, env: { ...process.env, PATH: pathWithPawl() } }).then(
    ({ stdout }) => stdout,
    ({ stdout, stderr }) => stdout + stderr,
  );

const AGENT = `import asyncio, aiohttp, openai, pawl, requests, uvloop

async def stream() -> list[str]:
    async with aiohttp.ClientSession() as session, session.get("${SHOP}/orders/aiohttp") as answer:
        client = openai.AsyncOpenAI()
        chunks = await client.chat.completions.create(model=pawl.model or "", messages=[{"role": "user", "content": "Hi"}], stream=True)
        return [(await answer.json())["url"], "".join([chunk.choices[0].delta.content or "" async for chunk in chunks])]

total = pawl.step("read", lambda: requests.get("${SHOP}/orders/requests").json()["url"])
pawl.output([total, *uvloop.run(stream())])
`;
const TESTS = `import pawl, pytest
from pawl.testing import AgentFailed, run_agent

HTTP = {"GET ${SHOP}/orders/requests": {"url": "a"}, "GET ${SHOP}/orders/aiohttp": lambda request: {"url": "b"}}

def test_answers():
    result = run_agent(http=HTTP, models=["Hello"])
    assert result.output == ["a", "b", "Hello"]
    assert result.calls[-1].args["messages"][0]["content"] == "Hi"

def test_no_answer():
    with pytest.raises(AgentFailed, match="NO_ANSWER.*models"):
        run_agent(http=HTTP)

def test_files_and_waits(tmp_path):
    (tmp_path / "note.txt").write_text("note")
    (tmp_path / "agent.py").write_text('''import pawl
PARAMS = [{"name": "note", "type": "file"}]
pawl.attach(pawl.params["note"], "copy")
pawl.session.set("a", pawl.wait("paid"))
pawl.wait("paid", 5)''')
    with pytest.raises(AgentFailed, match="WAIT_TIMEOUT") as failure:
        run_agent(tmp_path, params={"note": tmp_path / "note.txt"}, session="s", signals={"paid": [1]})
    assert (failure.value.result.attachments, failure.value.result.session_state) == ({"copy": b"note"}, {"a": 1})

@pytest.mark.parametrize("use", [lambda: pawl.params["a"], lambda: pawl.run.id, lambda: pawl.output(1), lambda: pawl.sleep(1)])
def test_outside_a_run(use):
    with pytest.raises(RuntimeError, match="works only in a run"):
        use()
`;

describe('a Python project with an environment of its own', () => {
  let cwd: string;
  beforeAll(async () => {
    const slip =
      'import pawl\nfrom pawl.testing import run_agent\npawl.sleep("long")\nrun_agent(timeout=1)\n';
    cwd = folderOf({ 'agent.py': AGENT, 'test_agent.py': TESTS, 'slip.py': slip });
    const specs = ['python=3.12', 'pytest', 'mypy', 'requests', 'openai', 'aiohttp', 'uvloop'];
    const options = ['--yes', '--quiet', '--override-channels', '--channel=conda-forge', '--no-pyc'];
    await run(cwd, 'micromamba', 'create', ...options, '-p', join(cwd, '.venv'), ...specs);
    expect(await runPawl(['init'], { cwd })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('.venv/lib'),
    });
  });

  it('runs its agent under pytest', async () => {
    expect(await run(cwd, '.venv/bin/pytest', '-q')).toMatch(/^7 passed/m);
  });

  it("has the SDK's types in mypy and pyright", async () => {
    expect(await run(cwd, '.venv/bin/mypy', 'slip.py')).toMatch(/^slip\.py:3: .*\[arg-type\]\nFound 1 error/);
    const pyright = join(ROOT, 'node_modules/.bin/pyright');
    expect(await run(cwd, pyright, '--pythonpath', '.venv/bin/python', 'slip.py')).toMatch(
      /slip\.py:3:12[^]*^1 error/m,
    );
  });

  it('reaches the gateway with its libraries, and replays with nothing sent', async () => {
    const name = newName();
    await grant(pawl, name, { ...aliasedShop(shop.url), agent: { model: 'mock/any' } });
    const local = runLocal(pawl, name, {}, [], { cwd });
    const output = await local.output();
    expect(output).toEqual(['/orders/requests', '/orders/aiohttp', expect.stringMatching(/./)]);
    expect(await runLocal(pawl, name, {}, ['--replay', await local.id()], { cwd }).output()).toEqual(output);
    expect(shop.seen).toHaveLength(2);
  });
});

it('reaches the gateway with Octokit and openai, which drops the key that the code holds', async () => {
  const cwd = folderOf({
    'package.json': '{ "type": "module" }',
    'agent.ts': `import { Octokit } from '@octokit/rest';
import OpenAI from 'openai';
import * as pawl from 'pawl/agent';
const { data } = await new Octokit({ baseUrl: '${SHOP}', auth: 'own-key' }).request('GET /orders/1');
const answer = await new OpenAI().responses.create({ model: pawl.model, input: 'Hi' });
pawl.output([data.url, answer.status]);`,
  });
  await run(cwd, 'npm', 'install', '--ignore-scripts', '@octokit/rest@22.0.1', 'openai@6.49.0');
  const name = newName();
  await grant(pawl, name, { ...aliasedShop(shop.url), agent: { model: 'mock/any' } });
  expect(await runLocal(pawl, name, {}, [], { cwd }).output()).toEqual(['/orders/1', 'completed']);
  expect(shop.seen.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

it("gives the AI SDK a test's tool calls, whole and streamed", async () => {
  const cwd = folderOf({
    'package.json': '{ "type": "module" }',
    'agent.ts': `import { openai } from '@ai-sdk/openai';
import { generateText, stepCountIs, streamText, tool } from 'ai';
import * as pawl from 'pawl/agent';
import { z } from 'zod';
const order = tool({ inputSchema: z.object({ id: z.number() }), execute: (args) => pawl.call('tool.shop.order', args) });
const loop = { model: openai(pawl.model), prompt: 'Hi', tools: { order }, stopWhen: stepCountIs(2) };
pawl.output([(await generateText(loop)).text, await streamText(loop).text]);`,
    'check.js': `import { runAgent } from 'pawl/testing';
const turns = (id) => [{ tool_calls: [{ name: 'order', arguments: { id } }] }, 'Order ' + id];
const { output, calls } = await runAgent('.', { models: [1, 2].flatMap(turns), tools: { 'tool.shop.order': {} } });
console.log(JSON.stringify([...output, ...calls.flatMap(({ args }) => args.id ?? [])]));`,
  });
  const specs = SPECS.NODE.filter((spec) => /^(ai|@ai-sdk\/openai|zod)@/.test(spec));
  await run(cwd, 'npm', 'install', '--ignore-scripts', ...specs);
  await runPawl(['init'], { cwd });
  expect(await run(cwd, process.execPath, 'check.js')).toBe('["Order 1","Order 2",1,2]\n');
});
