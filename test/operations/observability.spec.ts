import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { runPawl, spawnServer } from '../support/cli.js';
import { Client } from '../support/client.js';
import { createDatabase } from '../support/database.js';
import { folderOf } from '../support/folders.js';
import { useHttpServer } from '../support/http.js';
import { ADMIN_KEY, saying, startPawl, TEST_VARIABLES } from '../support/pawl.js';
import { until } from '../support/until.js';

const TOKEN = 'the-token-of-the-scraper';
const scrape = (url: string, key?: string) =>
  fetch(`${url}/metrics`, { headers: key ? { authorization: `Bearer ${key}` } : {} });

it('shows metrics to the admin key and the metrics token, which opens nothing else', async () => {
  const pawl = await startPawl({ variables: { PAWL_METRICS_TOKEN: TOKEN } });
  const keys = [undefined, 'wrong', (await pawl.withScopes(['READ'])).key, TOKEN, ADMIN_KEY];
  const statuses = await Promise.all(keys.map(async (key) => (await scrape(pawl.url, key)).status));
  expect(statuses).toEqual([401, 401, 403, 200, 200]);
  await expect(new Client(pawl.url, TOKEN).query('{ workers { id } }')).rejects.toThrow('UNAUTHENTICATED');
  expect((await scrape((await startPawl()).url)).status).toBe(401);
});

it('counts runs, jobs and requests, with no name or path that a user chose', async () => {
  const pawl = await startPawl();
  await (await pawl.deployed(saying('fine'), 'private-name')).run();
  await (await pawl.deployed({ 'agent.py': 'raise ValueError' })).run();
  await fetch(`${pawl.url}/private-path`, { method: 'POST' });
  const text = await until(async () => {
    const scraped = await (await scrape(pawl.url, ADMIN_KEY)).text();
    return scraped.includes('pawl_jobs_total{task="run",outcome="done"} 2') ? scraped : null;
  });
  expect(text).toContain('pawl_runs_total{status="SUCCEEDED",code=""} 1');
  expect(text).toContain('pawl_runs_total{status="FAILED",code="AGENT_ERROR"} 1');
  expect(text).toContain('pawl_lane_slots{lane="builds"} 4');
  expect(text).toContain('pawl_http_request_seconds_count{route="/graphql",status="200"} 6');
  expect(text).toContain('process_resident_memory_bytes');
  expect(text).not.toContain('private');
});

it('reports a blob store that is out of reach, and stays in service', async () => {
  const pawl = await startPawl();
  const readiness = async () => (await fetch(`${pawl.url}/readyz`)).json();
  expect(await readiness()).toMatchObject({ ready: true, checks: { blobs: true } });
  rmSync(join(pawl.dataDir, 'blobs'), { recursive: true });
  writeFileSync(join(pawl.dataDir, 'blobs'), 'not a folder');
  expect(await readiness()).toMatchObject({ ready: true, checks: { blobs: false } });
});

describe('pawl serve', () => {
  const spans: any[] = [];
  const collector = useHttpServer(async (request, response) => {
    const { resourceSpans } = (await json(request)) as any;
    spans.push(...resourceSpans[0].scopeSpans.flatMap((scope: any) => scope.spans));
    response.end('{}');
  });

  it('logs JSON with the ids of the run, and traces it from its request to its job', async () => {
    const env = {
      ...TEST_VARIABLES,
      DATABASE_URL: await createDatabase(),
      PAWL_DATA_DIR: folderOf(),
      AGENT_VERSIONED_DISPATCH_ENABLED: 'true',
      PAWL_LOG_FORMAT: 'JSON',
      PAWL_LOG_LEVEL: 'info',
      OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    };
    const server = await spawnServer(['serve'], { env });
    const agent = await new Client(server.url, ADMIN_KEY).deployed(saying('traced'));
    const run = await agent.run({}, 'id version { id }');
    const { stdout, stderr } = await server.stop();

    const job = spans.find(({ name }) => name === 'job run');
    expect(job.attributes).toContainEqual({ key: 'runId', value: { stringValue: run.id } });
    expect(spans).toContainEqual(
      expect.objectContaining({ name: 'POST /graphql', traceId: job.traceId, spanId: job.parentSpanId }),
    );
    const lines = `${stdout}${stderr}`
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines).toContainEqual(
      expect.objectContaining({
        task: 'run',
        runId: run.id,
        versionId: run.version.id,
        traceId: job.traceId,
      }),
    );
  });

  it('names a log setting that it does not know', async () => {
    const env = { DATABASE_URL: 'postgres://unused', PAWL_LOG_FORMAT: 'xml' };
    expect(await runPawl(['worker'], { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('PAWL_LOG_FORMAT must be one of: text, json.'),
    });
  });
});
