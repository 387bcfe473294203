import { gzipSync } from 'node:zlib';
import { Logger } from '@nestjs/common';
import {
  granted,
  journalOf,
  LOOPBACK,
  python,
  runGranted,
  sendJson,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';
import { setSecret } from '../support/project.js';

const pawl = usePawl({ variables: { ...LOOPBACK.variables, DATABASE_URL: 'postgres://of-the-server' } });
const shop = useRecordingServer();
const tools = (more?: object) => ({ shop: shopAt(`${shop.url}/api`, more) });
const withHeaders = (headers: object) => tools({ http: { baseUrl: shop.url, headers } });

describe('a secret', () => {
  const ORDER = 'attempt("tool.shop.order", {"id": 1})';

  it("never comes from the server's own environment", async () => {
    vi.stubEnv('DATABASE_URL', 'postgres://of-the-server');
    const tools = withHeaders({ 'x-leak': 'env:DATABASE_URL' });
    const run = await runGranted(pawl, python(`pawl.output(${ORDER})`), { tools });
    expect(run.output).toBe('SECRET_MISSING');
    expect(shop.seen).toEqual([]);
  });

  it('can be rotated with no deploy and no apply', async () => {
    const agent = await granted(pawl, python(ORDER), {
      tools: withHeaders({ Authorization: 'Bearer env:ROTATED' }),
    });
    for (const value of ['first-value', 'second-value']) {
      await setSecret(pawl, 'ROTATED', value);
      await agent.run();
    }
    expect(shop.seen.map(({ headers }) => headers.authorization)).toEqual([
      'Bearer first-value',
      'Bearer second-value',
    ]);
  });

  it('is masked in every answer if it is long, and else only in those of its own tool', async () => {
    const long = 'sixteen-letters!';
    await Promise.all([setSecret(pawl, 'PIN', '1234'), setSecret(pawl, 'LONG', long)]);
    shop.handle = (_, response) => sendJson(response, { pin: 1234, total: 91234, note: `1234 ${long}` });
    const own = shopAt('', { http: { baseUrl: shop.url, headers: { a: 'env:PIN', b: 'env:LONG' } } });
    const files = python(
      'pawl.output([attempt(f"tool.{name}.order", {"id": 1}) for name in ("shop", "own")])',
    );
    const run = await runGranted(pawl, files, { tools: { ...tools(), own } });
    expect(run.output).toEqual([
      { pin: 1234, total: 91234, note: '1234 [masked]' },
      { pin: '[masked]', total: 91234, note: '[masked] [masked]' },
    ]);
    const results = (await journalOf(pawl, run.id)).filter(({ type }) => type === 'RESULT');
    expect(results.map(({ detail }) => detail.masked)).toEqual([1, 3]);
  });

  it('shows nowhere, though the agent prints its environment, the tool echoes it, and debug logging is on', async () => {
    const secret = 'Zq7Kx9Lm/"+&Wv3Tn5';
    await setSecret(pawl, 'TOKEN', secret);
    shop.handle = ({ headers: { authorization = '' }, url }, response) => {
      const forms = [authorization, url, encodeURIComponent(authorization), btoa(authorization)];
      const headers = { 'content-encoding': 'gzip', 'x-echo': authorization, location: url };
      response.writeHead(shop.seen.length === 1 ? 200 : 500, headers).end(gzipSync(JSON.stringify(forms)));
    };
    const logged: unknown[] = [];
    const keep = (...parts: unknown[]) => void logged.push(parts.map(String));
    Logger.overrideLogger({ log: keep, error: keep, warn: keep, debug: keep, verbose: keep });
    const files = python(`
answer = urllib.request.urlopen(pawl.tool_url("shop") + "/orders/1")
print(os.environ, answer.headers, answer.read())
pawl.call("tool.shop.order", {"id": 2})`);
    const http = { baseUrl: `${shop.url}/?key=env:TOKEN`, headers: { Authorization: 'Bearer env:TOKEN' } };
    const run = await runGranted(pawl, files, { tools: tools({ http }) });

    expect(shop.seen[0]).toMatchObject({
      url: `/orders/1?key=${encodeURIComponent(secret)}`,
      headers: { authorization: `Bearer ${secret}` },
    });
    expect(run.logText).toContain('x-echo: Bearer [masked]');
    expect(run.error.message).toContain('key=[masked]');
    const snapshot = await pawl.query('{ currentSnapshot { graph } }');
    const everything = JSON.stringify([run, await journalOf(pawl, run.id), snapshot, logged]);
    for (const trace of ['Zq7Kx9Lm', 'Wv3Tn5', btoa(`Bearer ${secret}`).slice(12, 28)])
      expect(everything).not.toContain(trace);
  });
});
