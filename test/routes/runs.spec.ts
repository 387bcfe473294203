import { usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import {
  answerOf,
  framesOf,
  get,
  limitedKey,
  post,
  STREAM,
  valuesIn,
  type Frame,
} from '../support/routes.js';
import { signal } from '../support/waits.js';

const CHAT = `import pawl
PARAMS = [{"name": "say", "type": "string", "label": "Say", "required": True}]
if pawl.params["say"] == "crash":
    raise ValueError("a private detail")
pawl.output(pawl.session.update("said", lambda said: said + [pawl.params["say"]], []) if pawl.run.session else pawl.params["say"])
`;
const PAUSE = `import pawl
pawl.emit("one\\n\\nevent: end")
pawl.emit(pawl.callback_url("go"))
pawl.emit(pawl.wait("go"))
pawl.output("done")
`;
const [CHATS, PAUSES] = ['/agents/chat/runs', '/agents/pause/runs'];
const MASKED = expect.stringMatching(/\[masked]$/);

const pawl = usePawl();
beforeAll(async () => {
  await pawl.deployed({ 'agent.py': CHAT }, 'chat');
  await pawl.deployed({ 'agent.py': PAUSE }, 'pause');
  const greet = { steps: [{ id: 'a', agent: 'chat', with: { say: '${input.name}' } }] };
  await applyProject(pawl, projectOf({ agents: { chat: {} }, workflows: { greet } }));
});

const saying = (say: string, more = {}) => ({ params: { say }, ...more });
const isSuspended = ({ event, data }: Frame) => event === 'status' && data.status === 'SUSPENDED';
const countRuns = async () => (await pawl.sql('select id from pawl.agent_runs')).length;

describe('a POST', () => {
  it('does not hang behind a turn of its session that waits', async () => {
    const first = await answerOf(post(pawl, PAUSES, { session: 'held' }));
    const second = await answerOf(post(pawl, PAUSES, { session: 'held' }));
    expect([first, second]).toMatchObject([
      { http: 202, status: 'SUSPENDED' },
      { http: 202, status: 'QUEUED' },
    ]);
  });

  it('answers with the result, of a workflow too, or with the failure', async () => {
    const run = await answerOf(post(pawl, CHATS, saying('Zürich')));
    expect(run).toMatchObject({ http: 200, status: 'SUCCEEDED', output: 'Zürich', error: null });
    expect(await answerOf(get(pawl, `/runs/${run.id}`))).toMatchObject({ http: 200, output: 'Zürich' });
    expect(await answerOf(post(pawl, '/workflows/greet/runs', { params: { name: 'Ada' } }))).toMatchObject({
      http: 200,
      status: 'SUCCEEDED',
    });
    expect(await answerOf(post(pawl, CHATS, saying('crash')))).toMatchObject({
      status: 'FAILED',
      error: { code: 'AGENT_ERROR' },
    });
  });

  it('starts one run for an idempotency key, however many arrive at once', async () => {
    const send = (say: string) =>
      answerOf(post(pawl, CHATS, saying(say, { session: 'once' }), { 'idempotency-key': 'k' }));
    const [first, second] = await Promise.all([send('a'), send('a')]);
    expect(second).toMatchObject({ id: first.id, output: ['a'] });
    expect(await send('b')).toMatchObject({ http: 409, code: 'IDEMPOTENCY_CONFLICT' });
  });

  it('answers 202 for a run that waits, and says for what', async () => {
    expect(await answerOf(post(pawl, PAUSES, ''))).toMatchObject({
      http: 202,
      status: 'SUSPENDED',
      waits: [{ kind: 'SIGNAL', signal: 'go' }],
    });
  });

  it.each([
    [CHATS, '{"params":', {}, 400, 'BAD_BODY'],
    [CHATS, { say: 'astray' }, {}, 400, 'INVALID_INPUT'],
    [CHATS, {}, {}, 400, 'PARAM_REQUIRED'],
    [CHATS, saying('a', { session: 5 }), {}, 400, 'INVALID_INPUT'],
    [CHATS, saying('a'), { ...STREAM, 'last-event-id': '7' }, 400, 'INVALID_INPUT'],
    ['/agents/nobody/runs', {}, STREAM, 404, 'AGENT_NOT_FOUND'],
  ])('to %s of %j with %j is refused, and starts nothing', async (path, body, headers, http, code) => {
    const before = await countRuns();
    expect(await answerOf(post(pawl, path, body, headers))).toMatchObject({ http, code });
    expect(await countRuns()).toBe(before);
  });

  it('shares the rate limit with GraphQL and MCP, which a token does not use up', async () => {
    const strict = await pawl.sibling({ variables: { PAWL_RATE_LIMIT: '2' } });
    const { streamPath } = await answerOf(post(strict, CHATS, saying('a')));
    const statuses = [];
    while (statuses.length < 3) statuses.push((await fetch(strict.url + streamPath)).status);
    expect(statuses).toEqual([200, 200, 429]);
    await strict.query('{ __typename }');
    for (const path of [CHATS, '/mcp']) expect((await post(strict, path)).status).toBe(429);
  });
});

describe('a stream', () => {
  it('picks up from Last-Event-ID, across a suspension and a restart, with no second run', async () => {
    const before = await countRuns();
    const again = (frames: Frame[], path = PAUSES) =>
      post(pawl, path, {}, { ...STREAM, 'last-event-id': frames.findLast(({ id }) => id)!.id });
    const frames = await framesOf(post(pawl, PAUSES, {}, STREAM), ({ event }) => !event);
    frames.push(...(await framesOf(again(frames), isSuspended)));
    expect((await again(frames, CHATS)).status).toBe(400);
    const open = await again(frames);
    const cut = open.text().catch(() => 'cut');
    await pawl.restart();
    expect(await cut).toBe('cut');
    const rest = await again(frames);
    await signal(pawl, frames[0]!.data, 'go', null);
    frames.push(...(await framesOf(rest)));
    expect(valuesIn(frames)).toEqual(['one\n\nevent: end', MASKED, null]);
    expect(frames.at(-1)).toMatchObject({ event: 'end', data: { status: 'SUCCEEDED', output: 'done' } });
    expect((await again(frames)).status).toBe(204);
    expect(await countRuns()).toBe(before + 1);
  });

  it("opens to a token from any origin, and keeps the run's output and error from it", async () => {
    const { run } = await pawl.must(
      'runDispatch',
      { agent: 'chat', ...saying('crash') },
      'run { id streamPath }',
    );
    const response = await fetch(pawl.url + run.streamPath);
    expect(response.headers.get('access-control-allow-origin')).toBe('*');
    expect((await framesOf(response)).at(-1)!.data).toEqual({
      id: run.id,
      status: 'FAILED',
      error: { code: 'AGENT_ERROR' },
    });
  });

  it('is closed to a token after a day', async () => {
    const { streamPath } = await answerOf(post(pawl, CHATS, saying('a')));
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 24 * 3_600_000);
    const { status } = await fetch(pawl.url + streamPath).finally(() => clock.mockRestore());
    expect(status).toBe(401);
  });

  it("is cut when its key is revoked, and so is that of the key's token", async () => {
    const key = await limitedKey(pawl, { agents: ['pause'] });
    const { id, streamPath } = await answerOf(post(key, PAUSES, { wait: false }));
    const streams = [await get(key, `/runs/${id}/events`), await fetch(pawl.url + streamPath)];
    const texts = Promise.all(streams.map((each) => each.text().catch(() => 'cut')));
    await pawl.must('apiKeyRevoke', { id: key.id });
    expect(await texts).toEqual(['cut', 'cut']);
    expect((await fetch(pawl.url + streamPath)).status).toBe(401);
  });
});

describe('a limited key', () => {
  it('runs only what it names, and the agents of a workflow only through that', async () => {
    const key = await limitedKey(pawl, { workflows: ['greet'] });
    expect(await answerOf(post(key, '/workflows/greet/runs', { params: { name: 'Ada' } }))).toMatchObject({
      status: 'SUCCEEDED',
    });
    for (const path of [CHATS, '/agents/greet/runs', '/workflows/nothing/runs'])
      expect(await answerOf(post(key, path))).toMatchObject({ http: 403, code: 'FORBIDDEN' });
  });

  it("reaches nobody else's run by an idempotency key, or memory by a session", async () => {
    const keyOf = (name: string) => limitedKey(pawl, { agents: ['chat'] }, name);
    const input = { session: 'ada', idempotencyKey: 'first' };
    await post(pawl, CHATS, saying('secret', input));
    for (const name of ['shop', 'blog'])
      expect(await answerOf(post(await keyOf(name), CHATS, saying(name, input)))).toMatchObject({
        session: `${name}/ada`,
        output: [name],
      });
    const successor = await keyOf('shop');
    const later = await answerOf(post(successor, CHATS, saying('later', input)));
    expect(later.output).toEqual(['shop', 'later']);
    const { run } = await successor.must('runRepeat', { id: later.id }, 'run { id session }');
    expect(run.session).toBe('shop/ada');
    const alias = await answerOf(post(successor, CHATS, saying('x', { session: 'shop/ada' })));
    expect(alias).toMatchObject({ http: 400, code: 'INVALID_INPUT' });
  });

  it.each([
    { agents: [] },
    { agents: ['*'] },
    { agents: ['chat'], scopes: ['RUN', 'READ'] },
    { agents: ['chat'], name: 'a/b' },
  ])('cannot be made as %j', (limit) => expect(limitedKey(pawl, limit)).rejects.toThrow('INVALID_INPUT'));
});
