import fc from 'fast-check';
import { parseAllDocuments } from 'yaml';
import {
  GATED_RUN,
  grant,
  granted,
  journalOf,
  LOOPBACK,
  resume,
  runGranted,
  sendJson,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';
import { setSecret } from '../support/project.js';
import { rawClient } from '../support/raw-requests.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const ALIAS = 'http://api.shop.test/v2';
const TRUSTED = { safety: { trusted: true } };

const shopWith = (http: object = {}, more: object = {}) =>
  shopAt('', { http: { baseUrl: `${shop.url}/api`, alias: ALIAS, ...http }, ...more });
const openAt = (path: string, alias: string) => ({
  type: 'http',
  http: { baseUrl: shop.url + path, alias },
  ...TRUSTED,
});

async function outputOf(expression: string, specs: object) {
  const run = await runGranted(pawl, rawClient(`A = "${ALIAS}"\npawl.output(${expression})`), specs);
  expect(run).toMatchObject({ status: 'SUCCEEDED', error: null });
  return run.output;
}

it('sends whatever is allowed byte for byte, with one verdict by call, by tool_url and by its own address', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab:@ +&=?#é😀"\'~*'), minLength: 1, maxLength: 5 });
  const part = fc.oneof(
    { arbitrary: text, weight: 6 },
    fc.constantFrom('..', 'a/b', 'a/../b', 'export', '%2e'),
  );
  const cases = fc.sample(
    fc.record({
      operation: fc.constantFrom('find', 'put', 'form', 'drop', 'other'),
      id: part,
      note: text,
      amount: fc.integer({ min: 90, max: 104 }),
      style: fc.nat(3),
    }),
    { seed: 20270102, numRuns: 70 },
  );
  const schema = { type: 'object', properties: { amount: { type: 'number', maximum: 100 } } };
  const operations = {
    find: { method: 'GET', path: '/items/{id}', schema },
    export: { method: 'GET', path: '/items/export' },
    put: { method: 'PATCH', path: '/files/{id...}', schema },
    form: { method: 'POST', path: '/items/{id}/notes', body: 'form', schema },
    drop: { method: 'DELETE', path: '/items/{id}', body: 'json', schema },
    other: { method: 'PUT', path: '/items/{id}' },
  };
  const requests = cases.map(({ operation, id, note, amount, style }) => {
    const spell = (value: string) => {
      const usual = encodeURIComponent(value);
      const lower = usual.replace(/%../g, (escape) => escape.toLowerCase());
      return [usual, lower, usual.replace(/%3A/g, ':').replace(/%40/g, '@'), usual.replace(/'/g, '%27')][
        style
      ]!;
    };
    const { method, path } = operations[operation as 'find'];
    const form = `tag=1&note=${spell(note).replaceAll('%20', style % 2 ? '+' : '%20')}&amount=${amount}&tag=2`;
    const json = `{${' '.repeat(style)}"note": ${JSON.stringify(note)},\n"9":1, "amount":${amount}${['', '.0', 'e0', '.00'][style]}}`;
    const [query, body, type] =
      operation === 'find'
        ? [`?${form}`, '', undefined]
        : operation === 'form'
          ? ['', form, 'application/x-www-form-urlencoded']
          : ['', json, style % 2 ? 'application/merge-patch+json' : 'application/json; charset=utf-8'];
    const target = path.replace(/\{.*\}/, () => spell(id)) + query;
    return { uses: `tool.shop.${operation}`, args: { id, note, amount }, method, target, body, type };
  });
  const files = {
    ...rawClient(`
def verdicts(each):
    headers = {"Content-Type": each["type"]} if "type" in each else {}
    called = attempt(each["uses"], each["args"])
    written = [send(each["method"], base + each["target"], each["body"].encode() or None, {**headers, "User-Agent": "raw"})
               for base in (pawl.tool_url("shop"), "${ALIAS}")]
    return [called if isinstance(called, str) else 200, *written]
pawl.output([verdicts(each) for each in json.load(open("/agent/requests.json"))])`),
    'requests.json': JSON.stringify(requests),
  };
  const tools = { shop: shopWith({}, { operations, ...TRUSTED }) };
  const agent = { tools: ['find', 'put', 'form', 'drop'].map((name) => `tool.shop.${name}`) };
  const { output, error } = await runGranted(pawl, files, { tools, agent });

  expect(error).toBeNull();
  // Written out, `/items/export` is the other operation, and is denied as that.
  const isExport = (index: number) => requests[index]!.target.startsWith('/items/export?');
  expect(output).toEqual(
    output.map(([called]: unknown[], index: number) => [
      called,
      ...Array(2).fill(isExport(index) ? 'NOT_GRANTED' : called),
    ]),
  );
  expect(new Set(output.flat())).toEqual(new Set([200, 'ARGUMENTS_INVALID', 'NOT_GRANTED']));
  const arrived = shop.seen.filter(({ headers }) => headers['user-agent'] === 'raw');
  expect(arrived.length).toBeGreaterThan(40);
  expect(
    arrived.map(({ method, url, body, headers }) => [method, url, body, headers['content-type']]),
  ).toEqual(
    requests
      .flatMap((each, index) => (output[index][0] === 200 ? [each, each] : []))
      .map(({ method, target, body, type }) => [method, `/api${target}`, body, type]),
  );
});

it('refuses what two parsers could read differently, but only where arguments are read', async () => {
  const bodies = [
    ['{"amount": 500, "\\u0061mount": 5}', 'application/json'],
    ['{"amount": 5, "deep": [{"a": 1, "a": 2}]}', 'application/json'],
    ['{"amount": 5, "x": "&amount=500&"}', 'application/x-www-form-urlencoded'],
    ['{"amount":500,"x":"&amount=5&"}junk', 'application/x-www-form-urlencoded'],
    ['x=1;amount=500&amount=5', 'application/x-www-form-urlencoded'],
    ['{"amount": 5}', 'application/json; charset=utf-7'],
    ['{"amount": 5, "id": 12345678901234567891}', 'application/json'],
    ['{"amount": 5}\n{"amount": 500}\n', 'application/x-ndjson'],
  ];
  const output = await outputOf(
    `[[send("POST", A + path, body.encode(), {"Content-Type": label}) for path in ("/refunds", "/notes")] for body, label in ${JSON.stringify(bodies)}]`,
    { tools: { shop: shopWith() } },
  );
  expect(output).toEqual(bodies.map(() => ['ARGUMENTS_INVALID', 200]));
  expect(shop.seen.map(({ body, headers }) => [body, headers['content-type']])).toEqual(bodies);
});

it('keeps a body field that is named like a part of the path, and an encoded slash on an open tool', async () => {
  const operations = { rename: { method: 'PATCH', path: '/labels/{name}' } };
  const tools = { shop: shopWith({}, { operations, ...TRUSTED }), lab: openAt('/v4', 'http://lab.test') };
  await outputOf(
    `[send("PATCH", A + "/labels/old", b'{"name": "new"}'), send("GET", "http://lab.test/projects/group%2Fproject")]`,
    { tools },
  );
  expect(shop.seen.map(({ url, body }) => [url, body])).toEqual([
    ['/api/labels/old', '{"name": "new"}'],
    ['/v4/projects/group%2Fproject', ''],
  ]);
});

it('lets no other host, address or path reach anything, and journals each denial', async () => {
  const { host, port } = new URL(shop.url);
  const operations = { ...shopAt('').operations, file: { method: 'GET', path: '/files/{path...}' } };
  const urls = [
    'http://other.test/v2/orders/1',
    `http://localhost:${port}/api/orders/1`,
    `http://${host}/orders/1`,
    'http://api.shop.test:8080/v2/orders/1',
    'http://api.shop.test/orders/1',
    'http://api.shop.test/v2x/orders/1',
    'http://api.shop.test/call',
    `http://api.shop.test@${host}/api/orders/1`,
    ...[
      '/../x',
      '/orders/1;x',
      '/orders/a%2Fb',
      '/files/a/../../x',
      '/files/a%2F%2e%2E/x',
      '/files/%252e%252e/x',
      '/files/a//b',
      '/files/a\\b',
    ].map((path) => ALIAS + path),
  ];
  const files = rawClient(`pawl.output([send("GET", url) for url in ${JSON.stringify(urls)}])`);
  const run = await runGranted(pawl, files, { tools: { shop: shopWith({}, { operations }) } });
  expect(run.output.slice(0, 7)).toEqual(Array(7).fill('NOT_GRANTED'));
  expect(shop.seen).toEqual([]);
  const journal = await journalOf(pawl, run.id);
  expect(journal.map(({ type }) => type)).toEqual(urls.map(() => 'DENIAL'));
  expect(journal[0].uses).toBe('GET http://other.test/v2/orders/1');
});

it('refuses a granted name with another Host, even one that is granted too', async () => {
  const files = rawClient(`
def by_tls(host):
    connection = http.client.HTTPSConnection("one.test")
    connection.request("GET", "/x", None, {"Host": host})
    answer = connection.getresponse()
    return answer.getheader("pawl-error") or answer.status
pawl.output([by_tls(host) for host in ("one.test", "two.test", "pawl")])`);
  const tools = { one: openAt('/one', 'https://one.test'), two: openAt('/two', 'https://two.test') };
  expect((await runGranted(pawl, files, { tools })).output).toEqual([
    200,
    'HEADER_NOT_ALLOWED',
    'HEADER_NOT_ALLOWED',
  ]);
  expect(shop.lines()).toEqual(['GET /one/x']);
});

it('lets an encoded slash get around no rule or grant of an open tool', async () => {
  const tools = { all: openAt('/all', 'http://all.test'), some: openAt('/some', 'http://some.test') };
  const files = rawClient(
    `pawl.output([send("GET", f"http://{host}.test/a%2Fb") for host in ("some", "all")])`,
  );
  const agent = { tools: ['all', 'tool.some.get.a.b'] };
  const run = await runGranted(pawl, files, {
    tools,
    agent,
    policy: { approvals: { requiredFor: ['tool.all.get.a.b'] } },
  });
  expect(run.pendingApprovals).toMatchObject([{ uses: 'tool.all.get.a.b' }]);
  expect((await resume(pawl, run)).output).toEqual(['ARGUMENTS_INVALID', 200]);
  expect(shop.lines()).toEqual(['GET /all/a%2Fb']);
});

it("reads a body under the tool's own Content-Type too", async () => {
  const tools = { shop: shopWith({ headers: { 'Content-Type': 'application/x-www-form-urlencoded' } }) };
  const body = `b'{"amount": 5, "x": "&amount=500&"}'`;
  expect(
    await outputOf(`send("POST", A + "/refunds", ${body}, {"Content-Type": "application/json"})`, { tools }),
  ).toBe('ARGUMENTS_INVALID');
});

it('routes among all tools by the longer path, and in a tie to the one that the agent holds', async () => {
  const tools = {
    lax: openAt('/lax', 'http://one.test'),
    strict: openAt('/strict', 'http://one.test/admin'),
    mine: openAt('/mine', 'http://two.test'),
    theirs: openAt('/theirs', 'http://two.test'),
    left: openAt('/left', 'http://three.test'),
    right: openAt('/right', 'http://three.test'),
    pages: { type: 'web', web: { hosts: ['127.0.0.1'] } },
  };
  const urls = ['one.test/x', 'one.test/admin/x', 'one.test/%61dmin/x', 'TWO.test./x', 'three.test/x'];
  const output = await outputOf(
    `[*(send("GET", "http://" + url) for url in ${JSON.stringify(urls)}), *(send(method, "${shop.url}/page?q=1") for method in ("GET", "POST"))]`,
    { tools, agent: { tools: ['lax', 'mine', 'left', 'right', 'pages'] } },
  );
  expect(output).toEqual([
    200,
    'NOT_GRANTED',
    'NOT_GRANTED',
    200,
    'ADDRESS_AMBIGUOUS',
    200,
    'NOT_IN_MANIFEST',
  ]);
  expect(shop.lines()).toEqual(['GET /lax/x', 'GET /mine/x', 'GET /page?q=1']);
});

it("takes anything in place of a base URL's secret", async () => {
  await setSecret(pawl, 'BOT', 'the-real-token-of-the-bot');
  const tools = { bot: { type: 'http', http: { baseUrl: `${shop.url}/botenv:BOT?key=env:BOT` } } };
  await outputOf(`send("GET", "${shop.url}/botunused/getMe?key=unused&a=1")`, { tools });
  expect(shop.lines()).toEqual(['GET /botthe-real-token-of-the-bot/getMe?key=the-real-token-of-the-bot&a=1']);
});

it('passes, drops or refuses each header, and shows the approver those that the tool names', async () => {
  const passing = {
    'if-match': '"7"',
    'stripe-version': '2026',
    'idempotency-key': 'mine',
    'shop-account': 'acct_1',
  };
  const dropped = { cookie: 'a=1', 'x-api-key': 'k', traceparent: '00', 'x-request-id': '1' };
  const headers = JSON.stringify({
    ...passing,
    ...dropped,
    authorization: 'Bearer mine',
    'x-tenant': 'mine',
  });
  const files = rawClient(`
refused = [send("GET", "${ALIAS}/orders/1", None, {name: "x"}) for name in ("Range", "X-Forwarded-Host", "X_HTTP_Method")]
pawl.output([*refused, send("POST", "${ALIAS}/refunds", b'{"amount": 5}', ${headers})])`);
  const http = { passHeaders: ['Shop-Account'], headers: { 'X-Tenant': 'ours' } };
  const run = await runGranted(pawl, files, { tools: { shop: shopWith(http) } });
  expect(run.pendingApprovals).toMatchObject([{ description: 'tool.shop.refund\nshop-account: acct_1' }]);
  expect((await resume(pawl, run)).output).toEqual([...Array(3).fill('HEADER_NOT_ALLOWED'), 200]);
  expect(shop.seen).toMatchObject([{ headers: { ...passing, 'x-tenant': 'ours' } }]);
  for (const name of [...Object.keys(dropped), 'authorization'])
    expect(shop.seen[0]!.headers).not.toHaveProperty(name);
});

it("rebuilds a request only for an approver's edit, with each argument where it was", async () => {
  const operations = { pay: { method: 'POST', path: '/projects/{id...}/pay' } };
  const files = rawClient(
    `send("POST", "${ALIAS}/projects/a%2Fb/pay?why=late", b"amount=50&to=x", {"Content-Type": "application/x-www-form-urlencoded", "x-amz-checksum-crc32": "old"})`,
  );
  const policy = { hitl: { interruptOn: { shop: { allowedDecisions: ['edit'] } } } };
  const run = await runGranted(pawl, files, { tools: { shop: shopWith({}, { operations }) }, policy });
  await resume(pawl, run, 'EDIT', {
    arguments: { ...run.pendingApprovals[0].arguments, amount: 5, why: 'a b' },
  });
  expect(shop.seen).toMatchObject([{ url: '/api/projects/a%2Fb/pay?why=a%20b', body: 'amount=5&to=x' }]);
  expect(shop.seen[0]!.headers).not.toHaveProperty('x-amz-checksum-crc32');
});

it('leads Link and Location back by the address that the agent used', async () => {
  shop.handle = (_, response) =>
    sendJson(response, {}, 302, {
      location: '/api/orders/2',
      link: `<${shop.url}/api/orders/1?page=2>; rel="next", <https://docs.shop.test/a>; rel="help"`,
    });
  const [toolUrl, ...answers] = await outputOf(
    `[pawl.tool_url("shop"), *([answer.getheader(name) for name in ("location", "link")] for answer in (start("GET", base + "/orders/1") for base in (pawl.tool_url("shop"), A)))]`,
    { tools: { shop: shopWith() } },
  );
  expect(answers).toEqual(
    [toolUrl, ALIAS].map((base) => [
      `${base}/orders/2`,
      `<${base}/orders/1?page=2>; rel="next", <https://docs.shop.test/a>; rel="help"`,
    ]),
  );
});

it("refuses an S3 client in S3's own format", async () => {
  const signed = '{"Authorization": "AWS4-HMAC-SHA256 Credential=a/20270102/eu-west-1/s3/aws4_request"}';
  expect(
    await outputOf(`start("GET", "http://bucket.test/a&b", None, ${signed}).read().decode()`, {}),
  ).toMatch(/^<Error><Code>NOT_GRANTED<\/Code><Message>[^<]*bucket\.test\/a&#38;b[^<]*<\/Message><\/Error>$/);
});

it('gives no status that invites a retry for a side effect whose answer was lost', async () => {
  shop.handle = (_, response) => response.destroy();
  const statuses = '[start("POST", A + "/notes").status, start("GET", A + "/orders/1").status]';
  expect(await outputOf(statuses, { tools: { shop: shopWith() } })).toEqual([424, 502]);
});

it('closes the connection after a failure, which a client may leave unread', async () => {
  shop.handle = ({ url }, response) => sendJson(response, {}, Number(url.slice(-3)));
  const closes = '[start("GET", A + path).will_close for path in ["/orders/200", "/orders/500", "/other"]]';
  expect(await outputOf(closes, { tools: { shop: shopWith() } })).toEqual([false, true, true]);
});

it('answers a denial with the rule and the YAML that allows the call, and keeps that in the journal', async () => {
  const agent = await granted(
    pawl,
    rawClient(`
answers = [start("GET", "${ALIAS}/stock/7", None, {"Range": "bytes=0-1"}), start("POST", "${ALIAS}/notes"), start("GET", "${shop.url}/rates")]
pawl.output([[answer.status, answer.reason, json.load(answer).get("message")] for answer in answers])`),
    {},
  );
  const specs: any = {
    tools: { shop: shopWith() },
    agent: { tools: ['tool.shop.order'] },
    policy: { effects: { permit: ['shop.read'] } },
  };
  await grant(pawl, agent.name, specs);
  const denied = await agent.run({}, GATED_RUN);
  const remedies = (await journalOf(pawl, denied.id)).map(({ detail }) => detail.remedy);
  expect(denied.output).toEqual(
    remedies.map((remedy) => [403, expect.stringMatching(/^NOT_GRANTED: /), expect.stringContaining(remedy)]),
  );

  const merge = (old: any, added: any): any =>
    Array.isArray(old)
      ? [...old, ...added]
      : old && added
        ? {
            ...old,
            ...Object.fromEntries(Object.keys(added).map((key) => [key, merge(old[key], added[key])])),
          }
        : added;
  for (const { kind, metadata, spec } of remedies.flatMap((text) =>
    parseAllDocuments(text).map((each) => each.toJS()),
  )) {
    const [owner, key] = kind === 'Tool' ? [specs.tools, metadata.name] : [specs, kind.toLowerCase()];
    owner[key] = merge(owner[key], spec);
  }
  await grant(pawl, agent.name, specs);
  await agent.run();
  expect(shop.lines()).toEqual(['GET /api/stock/7', 'POST /api/notes', 'GET /rates']);
});
