import type { MockInstance } from 'vitest';
import { JournalWriter } from '../../src/runs/index.js';
import {
  granted,
  journalOf,
  LOOPBACK,
  node,
  python,
  resume,
  runGranted,
  sendJson,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { startPawl, usePawl } from '../support/pawl.js';

const pawl = usePawl({
  variables: {
    ...LOOPBACK.variables,
    PAWL_MAX_CALL_MIB: '1',
    PAWL_MAX_CALLS: '40',
  },
});
const shop = useRecordingServer();
const tools = (more?: object) => ({ shop: shopAt(`${shop.url}/api`, more) });
const open = () => ({
  api: { type: 'http', http: { baseUrl: `${shop.url}/api/` }, safety: { trusted: true } },
});
const outputOf = async (expression: string, specs: object) => {
  const run = await runGranted(
    pawl,
    python(`url = pawl.tool_url("shop")\npawl.output(${expression})`),
    specs,
  );
  expect(run).toMatchObject({ status: 'SUCCEEDED', error: null });
  return run.output;
};

it('denies everything to a run with no snapshot, or no Agent in it', async () => {
  const fresh = await startPawl();
  const agent = await fresh.deployed(
    python('pawl.output([attempt("tool.shop.order"), ask("hi"), pawl.step("s", lambda: 1)])'),
  );
  expect((await agent.run()).output).toEqual(['NOT_GRANTED', 'NOT_GRANTED', 1]);
  await granted(fresh, python(''), { tools: tools() });
  expect((await agent.run()).output).toEqual(['NOT_GRANTED', 'NOT_GRANTED', 1]);
});

it('fills the path, and sends the other arguments as the query or the body', async () => {
  await outputOf(
    '[attempt("tool.shop.order", {"id": "a b?#é", "tag": ["x", "y&z"], "n": 2, "skip": None}), attempt("tool.shop.note", {"text": "env:X\\0\\ud800"})]',
    { tools: tools() },
  );
  expect(shop.lines()).toEqual(['GET /api/orders/a%20b%3F%23%C3%A9?tag=x&tag=y%26z&n=2', 'POST /api/notes']);
  expect(shop.seen[1]!.json).toEqual({ text: 'env:X\0\ud800' });
  expect(shop.seen.map(({ headers }) => 'idempotency-key' in headers)).toEqual([false, true]);
});

it.each([
  [
    'Python',
    python(`
try: pawl.call("tool.shop.order", {"id": "missing"})
except pawl.CallError as error: failure = [error.code, error.status, error.body]
pawl.output([failure, *(attempt("tool.shop.order", {"id": id}) for id in ("text", "latin", "empty", "binary")), str(attempt("tool.shop.order", {"id": "big"})["id"])])`),
  ],
  [
    'TypeScript',
    node(`
const order = (id) => attempt('tool.shop.order', { id });
const { code, status, body } = await pawl.call('tool.shop.order', { id: 'missing' }).catch((error) => error);
pawl.output([[code, status, body], ...(await Promise.all(['text', 'latin', 'empty', 'binary'].map(order))), (await order('big')).id]);`),
  ],
])('gives %s the JSON, the text or a coded error, and changes no value', async (_, files) => {
  const answers: Record<string, [number, string, string | Buffer]> = {
    missing: [404, 'text/plain', 'no such order'],
    text: [200, 'text/plain', '12'],
    latin: [200, 'text/html; charset=iso-8859-1', Buffer.from('café', 'latin1')],
    empty: [204, '', ''],
    binary: [200, 'image/png', Buffer.of(0x89, 0xff)],
    big: [200, 'application/json', ' {"id": 12345678901234567891}'],
  };
  shop.handle = ({ url }, response) => {
    const [status, type, body] = answers[url.split('/').at(-1)!]!;
    response.writeHead(status, { 'content-type': type }).end(body);
  };
  expect((await runGranted(pawl, files, { tools: tools() })).output).toEqual([
    ['TOOL_ERROR', 404, 'no such order'],
    '12',
    'café',
    '',
    'NOT_TEXT',
    '12345678901234567891',
  ]);
});

it('tells the agent which rule denied a call, and journals it', async () => {
  const specs = { tools: tools(), policy: { effects: { permit: ['shop.read'] } } };
  const run = await runGranted(pawl, python('pawl.call("tool.shop.note", {"text": "x"})'), specs);
  expect(run.error.message).toMatch(/EFFECT_NOT_PERMITTED: .*"shop.write".*policy "rules"/);
  expect(await journalOf(pawl, run.id)).toMatchObject([
    {
      type: 'DENIAL',
      uses: 'tool.shop.note',
      body: '{"text":"x"}',
      detail: { error: { code: 'EFFECT_NOT_PERMITTED' } },
    },
  ]);
  expect(shop.seen).toEqual([]);
});

describe('tool_url', () => {
  it('gives a request the verdict that call would', async () => {
    const schema = {
      type: 'object',
      properties: { id: { type: 'integer', maximum: 9 }, tag: { type: 'array' } },
    };
    const operations = { ...shopAt('').operations, order: { method: 'GET', path: '/orders/{id}', schema } };
    const output = await outputOf(
      `[fetch(url + "/orders/7?tag=a")["url"], fetch(url + "/orders/70"), fetch(url + "/orders/7?id=70"), fetch(url + "/admin"),
        fetch(url + "/orders/7", method="DELETE"), fetch(url + "/refunds", {"amount": 500}), fetch(url + "/refunds", b"amount=500"),
        fetch(url + "/refunds?amount=5", b"<amount>500</amount>", headers={"content-type": "text/xml"}), fetch(pawl.tool_url("other") + "/x")]`,
      { tools: tools({ operations }) },
    );
    const [invalid, unknown] = ['ARGUMENTS_INVALID', 'NOT_IN_MANIFEST'];
    expect(output).toEqual([
      '/api/orders/7?tag=a',
      invalid,
      invalid,
      unknown,
      unknown,
      invalid,
      invalid,
      invalid,
      'NOT_GRANTED',
    ]);
    expect(shop.seen).toHaveLength(1);
  });

  it('suspends for approval, and sends only what was approved', async () => {
    const files = python(`
url = pawl.tool_url("shop") + "/refunds?why=late"
pawl.output([fetch(url, b'{"amount": 500, "amount": 5}'), fetch(url, {"amount": 5}, headers={"x-http-method-override": "DELETE"}), fetch(url, b'{"amount": 5.0}')])`);
    const run = await runGranted(pawl, files, { tools: tools() });
    expect(run.pendingApprovals).toMatchObject([
      { uses: 'tool.shop.refund', arguments: { why: 'late', amount: 5 } },
    ]);
    expect((await resume(pawl, run)).output).toMatchObject(['ARGUMENTS_INVALID', 'HEADER_NOT_ALLOWED', {}]);
    expect(shop.seen).toMatchObject([{ url: '/api/refunds?why=late', body: '{"amount": 5.0}' }]);
  });

  it('carries forms and other bodies to an open tool', async () => {
    await outputOf(
      `[fetch(pawl.tool_url("api") + path, body, headers=headers) for path, body, headers in (
        ("/a.json/", b"x=1&x=2", {}), ("/b", b"<x/>", {"content-type": "text/xml"}), ("/c", b"[1]", {"content-type": "application/json"}))]`,
      { tools: open() },
    );
    expect(shop.seen.map(({ url, body, headers }) => [url, body, headers['content-type']])).toEqual([
      ['/api/a.json/', 'x=1&x=2', 'application/x-www-form-urlencoded'],
      ['/api/b', '<x/>', 'text/xml'],
      ['/api/c', '[1]', 'application/json'],
    ]);
  });
});

it('lets no path leave the base URL, or pass as another operation', async () => {
  const operations = { ...shopAt('').operations, export: { method: 'GET', path: '/orders/export' } };
  const output = await outputOf(
    `[*(attempt("tool.shop.order", {"id": id}) for id in ("..", ".", "", "../refunds", "a/b", "a%2Fb", "a\\\\b", "%2e%2e", "..;", "export", None)),
      *(fetch(url + path) for path in ("/orders/..", "/orders/%2e%2e", "/orders/..%2Fexport", "/orders/7/../export", "//orders/7", "/orders/%65xport")),
      *(fetch(pawl.tool_url("api") + path) for path in ("/../x", "/%2E%2E/x", "/a%2f..%2fb", "/a%252fb", "//x", "/..;/x", "/%zz")),
      attempt("tool.api.get.%2E%2E.x"), attempt("tool.api.get.a/b")]`,
    { tools: { ...tools({ operations }), ...open() }, agent: { tools: ['tool.shop.order', 'api'] } },
  );
  expect(output.filter((each: unknown) => typeof each !== 'string')).toEqual([]);
  expect(shop.seen).toEqual([]);
});

it('refuses a tool on loopback until PAWL_EGRESS_ALLOW lists it', async () => {
  const strict = await startPawl();
  const agent = await granted(strict, python('pawl.output(attempt("tool.shop.order", {"id": 1}))'), {
    tools: tools(),
  });
  expect((await agent.run()).output).toBe('EGRESS_DENIED');
  expect(shop.seen).toEqual([]);
  await strict.restart({ variables: { PAWL_EGRESS_ALLOW: new URL(shop.url).host } });
  expect((await agent.run()).output).toMatchObject({ url: '/api/orders/1' });
});

it('does not send a call that is revoked after its verdict, as its intent is committed', async () => {
  const { append } = JournalWriter.prototype;
  const spy = vi.spyOn(JournalWriter.prototype, 'append').mockImplementation(async function (
    this: JournalWriter,
    ...args
  ) {
    if (spy.mock.calls.length === 3) await pawl.must('toolRevoke', { target: 'shop' });
    return append.apply(this, args);
  }) as MockInstance;
  const output = await outputOf('[attempt("tool.shop.note") for _ in range(3)]', { tools: tools() });
  spy.mockRestore();
  await pawl.must('toolRestore', { target: 'shop' });
  expect(output).toMatchObject([{ url: '/api/notes' }, 'REVOKED', 'REVOKED']);
  expect(shop.seen).toHaveLength(1);
});

describe('retries', () => {
  const retrying = () => ({ tools: tools({ retry: { maxAttempts: 3, backoff: 'fixed' } }) });

  it('try a read again, up to maxAttempts', async () => {
    shop.handle = (_, response) =>
      shop.seen.length === 1
        ? response.destroy()
        : sendJson(response, 'ok', shop.seen.length === 3 ? 200 : 429, { 'retry-after': '0' });
    expect(await outputOf('[attempt("tool.shop.order", {"id": id}) for id in (1, 2)]', retrying())).toEqual([
      'ok',
      'TOOL_ERROR',
    ]);
    expect(shop.seen).toHaveLength(6);
  });

  it('never repeat a side effect that is not idempotent', async () => {
    shop.handle = ({ json }, response) => (json.n === 1 ? response.destroy() : sendJson(response, {}, 503));
    expect(await outputOf('[attempt("tool.shop.note", {"n": n}) for n in (1, 2)]', retrying())).toEqual([
      'OUTCOME_UNKNOWN',
      'TOOL_ERROR',
    ]);
    expect(shop.seen).toHaveLength(2);
  });

  it('stop when the operation is revoked between two tries', async () => {
    shop.handle = async (_, response) => {
      await pawl.must('toolRevoke', { target: 'tool.shop.order' });
      sendJson(response, {}, 503);
    };
    expect(await outputOf('attempt("tool.shop.order", {"id": 1})', retrying())).toBe('REVOKED');
    await pawl.must('toolRestore', { target: 'tool.shop.order' });
    expect(shop.seen).toHaveLength(1);
  });
});

it('follows the redirects of a web tool only, and checks each hop', async () => {
  const elsewhere = shop.url.replace('127.0.0.1', 'localhost');
  const targets: Record<string, string> = {
    '/near': '/page',
    '/far': `${elsewhere}/page`,
    '/loop': '/loop',
    '/api/orders/1': '/page',
  };
  shop.handle = ({ url }, response) =>
    url in targets ? response.writeHead(302, { location: targets[url] }).end() : response.end('<p>hello</p>');
  const urls = [
    ...['near', 'far', 'loop'].map((path) => `${shop.url}/${path}`),
    `${elsewhere}/page`,
    'file:///agent/agent.py',
  ];
  const output = await outputOf(
    `[*(attempt("tool.pages.get", {"url": each}) for each in ${JSON.stringify(urls)}), attempt("tool.shop.order", {"id": 1})]`,
    { tools: { ...tools(), pages: { type: 'web', web: { hosts: ['127.0.0.1'] } } } },
  );
  expect(output).toEqual([
    '<p>hello</p>',
    'NOT_IN_MANIFEST',
    'LIMIT_EXCEEDED',
    'NOT_IN_MANIFEST',
    'ARGUMENTS_INVALID',
    'TOOL_ERROR',
  ]);
  expect(shop.lines().filter((line) => line === 'GET /page')).toHaveLength(1);
});

it('gives each of many large answers whole to its own call, also after a try that failed', async () => {
  shop.handle = ({ url }, response) =>
    sendJson(response, url.at(-1)!.repeat(900_000), shop.seen.length === 1 ? 503 : 200, {
      'retry-after': '0',
    });
  const files = node(`
const answers = await Promise.all([...'abcdef'].map((id) => pawl.call('tool.shop.order', { id })));
pawl.output(answers.map((text) => [...new Set(text)].join() + text.length).join(' '));`);
  const run = await runGranted(pawl, files, { tools: tools({ retry: { maxAttempts: 2 } }) });
  expect(run.output).toBe('a900000 b900000 c900000 d900000 e900000 f900000');
  expect(shop.seen).toHaveLength(7);
});

it('refuses a call that is too large, either way', async () => {
  shop.handle = (_, response) => response.end('x'.repeat(2 ** 20 + 1));
  expect(
    await outputOf(
      '[attempt("tool.shop.note", {"text": "x" * 2**21}), attempt("tool.shop.order", {"id": 1})]',
      { tools: tools() },
    ),
  ).toEqual(['LIMIT_EXCEEDED', 'LIMIT_EXCEEDED']);
  expect(shop.seen).toHaveLength(1);
});

it('ends a run that goes past the limit of calls, even with calls that are denied', async () => {
  const { error } = await runGranted(pawl, python('while True: attempt("tool.no.no")'), {});
  expect(error).toEqual({ code: 'BUDGET_EXCEEDED', message: expect.stringContaining('PAWL_MAX_CALLS') });
});
