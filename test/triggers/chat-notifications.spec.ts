import { bodyIn, formatFor } from '../../src/triggers/notifications/formats.js';
import { NotifierFormat } from '../../src/triggers/notifications/notifier.entity.js';
import { LOOPBACK, useRecordingServer } from '../support/gateway.js';
import { jobsDone } from '../support/jobs.js';
import { saying, usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { until } from '../support/until.js';

const MARKUP = '<!channel> @everyone <@1> *now* [here](https://example.com) <at>Ada</at>';
const receiver = useRecordingServer();
const pawl = usePawl(LOOPBACK);
afterEach(() => pawl.sql('delete from pawl.notifiers'));

const notifier = (name: string, more: object = {}) =>
  pawl.must('notifierSet', { name, url: `${receiver.url}/${name}`, ...more }, 'notifier { format }');
const sentTo = (name: string) => until(() => receiver.seen.find(({ url }) => url === `/${name}`)?.json);

it('tells of a success only a notifier that asks, with a link to the run', async () => {
  const agent = await pawl.deployed(saying('private'));
  await notifier('usual');
  await notifier('eager', { events: ['RUN_SUCCEEDED'] });
  const { id } = await agent.run();
  const { type, url, data } = await sentTo('eager');
  expect([type, url]).toEqual(['run.succeeded', `${pawl.url}/dashboard/default/runs/${id}`]);
  expect(data).toEqual({ environment: 'default', runId: id, agent: agent.name, workflow: null });
  await jobsDone(pawl);
  expect(receiver.lines()).toEqual(['POST /eager']);
});

it("tells of a child's failure that its parent ignores, and not of a child's success", async () => {
  await pawl.deployed({ 'agent.py': 'import pawl\nassert pawl.params["ok"]' }, 'child');
  const parent = await pawl.deployed(
    { 'agent.py': 'import pawl\nfor ok in True, False:\n  pawl.start("child", {"ok": ok})' },
    'parent',
  );
  await applyProject(pawl, projectOf({ agents: { parent: { agents: ['child'] }, child: {} } }));
  await notifier('ends', { events: ['RUN_SUCCEEDED', 'RUN_FAILED'] });
  await parent.run();
  await until(() => receiver.seen.some(({ json }) => json.data.agent === 'parent'));
  await jobsDone(pawl);
  expect(receiver.seen.map(({ json }) => json.text).sort()).toEqual([
    'A run of child failed: AGENT_ERROR.',
    'A run of parent succeeded.',
  ]);
});

it("tells each chat of a question, in which an agent's words stay text, and a callback stays secret", async () => {
  for (const format of Object.values(NotifierFormat)) await notifier(format, { format });
  const ask = `pawl.ask(${JSON.stringify(MARKUP)} + " " + pawl.callback_url("x")[-55:], [{"name": "ok", "type": "boolean", "label": "OK"}])`;
  const { id } = await (await pawl.deployed({ 'agent.py': `import pawl\n${ask}` }, 'asker')).run();
  const page = `${pawl.url}/dashboard/default/runs/${id}`;
  const { type, text, data } = await sentTo('STANDARD');
  expect([type, text]).toEqual(['question.asked', 'A run of asker has a question.']);
  expect(data.question.slice(MARKUP.length)).toMatch(/^ pawlcb_\w{8}\[masked]$/);
  expect(await sentTo('SLACK')).toMatchObject({
    text: 'A run of asker has a question. (default)',
    blocks: [
      {},
      { text: { type: 'plain_text', text: data.question } },
      { text: { text: `<${page}|Open in Pawl>` } },
    ],
  });
  const { content, allowed_mentions } = await sentTo('DISCORD');
  expect(allowed_mentions).toEqual({ parse: [] });
  const [, question, link] = content.split('\n');
  expect(question.replace(/\\(.)/g, '$1')).toBe(data.question);
  expect(question.replace(/\\./g, '')).not.toMatch(/[<@*[:_]/);
  expect(link).toBe(`[Open in Pawl](<${page}>)`);
  expect((await sentTo('TEAMS')).attachments[0].content).toMatchObject({
    body: [{}, { inlines: [{ type: 'TextRun', text: data.question }] }],
    actions: [{ url: page }],
  });
});

it('keeps a format that was chosen when the URL is set again', async () => {
  await notifier('relay', { format: 'SLACK' });
  expect((await notifier('relay')).notifier.format).toBe('SLACK');
});

it.each(['*', '😀', 'a😀', '\u0001', '\ud800'])(
  "keeps a long run of %j within each chat's limits",
  (unit) => {
    const data = { environment: 'default', question: unit.repeat(50_000) };
    const body = JSON.stringify({ text: 'Look.', url: 'https://pawl.example.com/x', data });
    const [slack, discord, teams] = [NotifierFormat.SLACK, NotifierFormat.DISCORD, NotifierFormat.TEAMS].map(
      (format) => bodyIn(format, body),
    );
    expect(JSON.parse(slack!).blocks[1].text.text.length).toBeLessThanOrEqual(3000);
    expect(JSON.parse(discord!).content).toMatch(/^[^]{1900,1998}>\)$/);
    expect(Buffer.byteLength(teams!)).toBeLessThan(28_000);
    expect(`${slack}${discord}${teams}`).not.toMatch(/\\ud[89a-f]/);
  },
);

it.each([
  ['hooks.slack.com/services/T/B/x', 'SLACK'],
  ['discord.com/api/webhooks/1/x?thread_id=2', 'DISCORD'],
  ['discord.com/api/webhooks/1/x/slack', 'STANDARD'],
  ['a.b.environment.api.powerplatform.com/powerautomate/x', 'TEAMS'],
  ['example.com/a.webhook.office.com/', 'STANDARD'],
])('takes %s for %s', (address, format) => expect(formatFor(new URL(`https://${address}`))).toBe(format));
