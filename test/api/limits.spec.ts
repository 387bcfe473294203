import { Installers } from '../../src/packages/installers.js';
import { spawnServer } from '../support/cli.js';
import { Client, codesOf } from '../support/client.js';
import { createDatabase } from '../support/database.js';
import { folderOf, type Files } from '../support/folders.js';
import { usePackageIndex } from '../support/package-index.js';
import { ADMIN_KEY, saying, startPawl, TEST_VARIABLES } from '../support/pawl.js';
import { projectOf, sendProject } from '../support/project.js';

const MIB = 2 ** 20;
const filler = (count: number, suffix: string) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`more/${index}${suffix}`, '']));

describe('at the default limits, on a server whose heap has 384 MiB,', () => {
  let pawl: Client;
  const refusal = (limit: string) => [{ message: expect.stringContaining(limit) }];

  beforeAll(async () => {
    const env = {
      ...TEST_VARIABLES,
      DATABASE_URL: await createDatabase(),
      PAWL_DATA_DIR: folderOf(),
      AGENT_VERSIONED_DISPATCH_ENABLED: 'true',
      NODE_OPTIONS: '--max-old-space-size=384',
    };
    pawl = new Client((await spawnServer(['serve'], { env })).url, ADMIN_KEY);
  });

  it('a version takes 2,000 files and 16 MiB, and no more', async () => {
    const filesOf = (count: number, bytes: number) => ({
      'agent.py': '',
      ...filler(count - 2, '.txt'),
      data: Buffer.alloc(bytes, 0xff),
    });
    const agent = await pawl.deployed(filesOf(2000, 16 * MIB));
    expect((await agent.deploy(filesOf(2001, 0))).userErrors).toMatchObject(refusal('limit of 2000'));
    expect((await agent.deploy(filesOf(2, 16 * MIB + 1))).userErrors).toMatchObject(
      refusal('limit of 16 MiB'),
    );
    expect(await agent.statuses()).toEqual({ 1: 'ACTIVE' });
  });

  it('a version takes 200 requirements, and no more', async () => {
    const agent = await pawl.createAgent();
    const deploy = (count: number) =>
      agent.deploy({ 'agent.py': '', 'requirements.txt': 'a; os_name == "nt"\n'.repeat(count) });
    expect(codesOf(await deploy(200))).toEqual([]);
    for (const count of [201, 800_000]) expect(codesOf(await deploy(count))).toEqual(['TOO_MANY']);
  });

  it('a project takes 1,000 files and 8 MiB, and no more', async () => {
    const plan = async (others: Record<string, string>) =>
      (await sendProject(pawl, 'snapshotPlan', projectOf({}, others))).userErrors;
    const room = 8 * MIB - projectOf({})['project.yaml']!.length;
    expect(await plan({ ...filler(998, '.txt'), data: 'x'.repeat(room) })).toEqual([]);
    expect(await plan(filler(1000, '.txt'))).toMatchObject(refusal('limit of 1000'));
    expect(await plan({ data: 'x'.repeat(room + 1) })).toMatchObject(refusal('limit of 8 MiB'));
  });

  it('a run takes 1 MiB of params, and no more', async () => {
    const agent = await pawl.deployed(saying('ran'));
    const paramsOf = (bytes: number) => ({ a: 'x'.repeat(bytes - '{"a":""}'.length) });
    expect(await agent.run(paramsOf(MIB))).toMatchObject({ output: 'ran' });
    expect(await agent.run({ a: Array(MIB / 4).fill({}) })).toMatchObject({ output: 'ran' });
    expect((await agent.dispatch({ params: paramsOf(MIB + 1) })).userErrors).toMatchObject(
      refusal('limit of 1 MiB'),
    );
  });

  it.each([
    ['agent.py', 'import pawl\npawl.output("x" * pawl.params["length"])'],
    ['agent.ts', 'import * as pawl from "pawl/agent";\npawl.output("x".repeat(pawl.params.length));'],
  ])('a run of %s gives 4 MiB of output, and no more', async (name, code) => {
    const agent = await pawl.deployed({ [name]: code });
    expect((await agent.run({ length: 4 * MIB - 2 })).output).toHaveLength(4 * MIB - 2);
    expect([(await agent.run({ length: 4 * MIB - 1 })).error]).toMatchObject(refusal('limit of 4 MiB'));
  });

  it('a log keeps 16 MiB whole, and no more of ten times that', async () => {
    const agent = await pawl.deployed({
      'agent.py': 'import pawl\nfor _ in range(pawl.params["mib"]): print("x" * (2**20 - 1))',
    });
    expect((await agent.run({ mib: 16 })).logText.length).toBe(16 * MIB);
    expect((await agent.run({ mib: 160 })).logText.length).toBeLessThan(16 * MIB + 200);
  });

  it('a call takes a million objects, and is refused before five million are made', async () => {
    const agent = await pawl.deployed({
      'agent.py':
        'import pawl\ntry: pawl.call("tool.none.go", {"a": [{}] * pawl.params["n"]})\nexcept pawl.CallError as error: pawl.output(error.code)',
    });
    expect(await agent.run({ n: 999_990 })).toMatchObject({ output: 'NOT_GRANTED' });
    for (const n of [1_000_000, 5_000_000])
      expect(await agent.run({ n })).toMatchObject({ output: 'LIMIT_EXCEEDED' });
  });

  it('a request of ten million tiny values is refused before it is parsed', async () => {
    const body = `{"query": "{ __typename }", "variables": {"quoted": "\\"\\\\", "all": [${'{},'.repeat(1e7)}1]}}`;
    const headers = { authorization: `Bearer ${ADMIN_KEY}`, 'content-type': 'application/json' };
    // The refusal may be lost, since the server hangs up while the rest is being sent.
    const answer = await fetch(`${pawl.url}/graphql`, { method: 'POST', headers, body }).catch(() => null);
    expect(answer?.status).not.toBe(200);
    expect(await pawl.query('{ __typename }')).toBe('Query');
    expect(await pawl.request('{ __typename }', { all: Array(MIB).fill(1) })).toMatchObject({
      errors: refusal('2 MiB of JSON'),
    });
  });
});

describe('a layer', () => {
  const index = usePackageIndex();

  beforeAll(() => {
    index.wheel('heavy', '1.0', { files: { 'heavy/data': 'x'.repeat(2 * MIB) } });
    index.tarball('heavy', '1.0.0', {}, { data: 'x'.repeat(2 * MIB) });
    index.wheel('growing', '1.0', { files: { 'growing/text.py': `TEXT = "${'x'.repeat(0.75 * MIB)}"` } });
  });

  it.each([
    ['before pip installs it', 'PYTHON', 'heavy', false],
    ['before npm installs it', 'NODE', 'heavy', false],
    ['when its bytecode takes it there', 'PYTHON', 'growing', true],
  ] as const)('is refused past its limit, %s', async (_, runtime, name, installed) => {
    const pawl = await startPawl({ variables: { ...index.variables(), PAWL_MAX_LAYER_MIB: '1' } });
    await pawl.must('packageAllow', { runtime, specs: [name] });
    const install = vi.spyOn(pawl.get(Installers).of[runtime], 'install');
    const files: Files =
      runtime === 'PYTHON'
        ? { 'agent.py': '', 'requirements.txt': name }
        : { 'agent.ts': '', 'package.json': JSON.stringify({ dependencies: { [name]: '1' } }) };
    const { userErrors } = await (await pawl.createAgent(runtime)).deploy(files);
    expect(userErrors).toMatchObject([{ message: expect.stringContaining('1 MiB') }]);
    expect(install.mock.calls.length > 0).toBe(installed);
  });
});
