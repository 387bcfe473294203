// Run by `npm run test:frameworks`. It needs rclone 1.65 or later, which checks each signature.
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { folderOf } from '../support/folders.js';
import { GATED_RUN, grant, journalOf, resume } from '../support/gateway.js';
import { useHttpServer } from '../support/http.js';
import { setSecret } from '../support/project.js';
import { startS3 } from '../support/s3.js';
import { agentFile, useFrameworks } from './support/frameworks.js';

const { pawl, deployed, onWorker } = useFrameworks();
const folder = folderOf();
let s3: Awaited<ReturnType<typeof startS3>>;
beforeAll(async () => void (s3 = await startS3(folder)));
afterAll(() => s3.stop());

/** Notes each request, and passes it on untouched, but for one whose answer it loses. */
const arrived: { line: string; headers: Record<string, unknown> }[] = [];
const tap = useHttpServer((incoming, response) => {
  const { method, url, headers } = incoming;
  arrived.push({ line: `${method} ${url}`, headers });
  if (url!.startsWith('/bucket/lost')) return void response.destroy();
  incoming.pipe(
    request(s3.variables.PAWL_S3_ENDPOINT, { method, path: url, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    ),
  );
});

const reports = () => ({
  type: 'http',
  http: {
    baseUrl: `${tap.url}/bucket`,
    alias: 'https://reports.s3.eu-west-1.amazonaws.com',
    auth: {
      type: 'awsSigV4',
      service: 's3',
      region: 'eu-west-1',
      accessKeyId: 'env:AWS_ID',
      secretAccessKey: 'env:AWS_KEY',
    },
    passHeaders: ['range', 'x-amz-meta-by'],
  },
  operations: {
    list: { method: 'GET', path: '/' },
    get: { method: 'GET', path: '/{key...}' },
    head: { method: 'HEAD', path: '/{key...}', safety: { sideEffects: false } },
    put: { method: 'PUT', path: '/{key...}', safety: { trusted: true } },
    multipart: { method: 'POST', path: '/{key...}', safety: { trusted: true } },
    publish: { method: 'PUT', path: '/public/{key...}' },
    delete: { method: 'DELETE', path: '/{key...}' },
  },
});

it('lets the AWS SDK put and get with a key that it never sees, and sends nothing twice across two resumes', async () => {
  const agent = await deployed(agentFile('s3.ts'));
  await setSecret(pawl, 'AWS_ID', s3.variables.PAWL_S3_ACCESS_KEY_ID);
  await setSecret(pawl, 'AWS_KEY', s3.variables.PAWL_S3_SECRET_ACCESS_KEY);
  await grant(pawl, agent.name, { tools: { reports: reports() } });

  const first = await onWorker('cold', () => agent.run({}, GATED_RUN));
  expect(first).toMatchObject({ error: null, pendingApprovals: [{ uses: 'tool.reports.delete' }] });
  const second = await onWorker('cold', () => resume(pawl, first));
  const run = await onWorker('cold', () => resume(pawl, second));

  expect(run).toMatchObject({ status: 'SUCCEEDED', error: null });
  expect(run.output).toEqual({
    text: 'first draft',
    part: true,
    json: '{"key": 1.0}',
    intact: [true, true, true],
    listed: ["2026/Q1 (é)+a&b='c'*.txt"],
    head: [11, 'clerk'],
    missing: 'NoSuchKey',
    lost: 'OUTCOME_UNKNOWN',
    called: 'first draft',
    key: 'pawl-adds-the-real-key',
  });
  expect(readFileSync(join(folder, 'bucket', 'scan.bin'))).toHaveLength(300_000);
  const writes = arrived.map(({ line }) => line).filter((line) => !/^(GET|HEAD)/.test(line));
  expect([writes.length, new Set(writes).size]).toEqual([11, 11]);
  expect(arrived[0]!.headers).toHaveProperty('x-amz-checksum-crc32');
  expect(arrived[1]!.headers).toHaveProperty('x-amz-checksum-crc32');
  const details = (await journalOf(pawl, run.id)).map(({ detail }) => detail);
  expect(JSON.stringify(details)).not.toMatch(/test-id|test-secret|amz-sdk-invocation-id/);

  await setSecret(pawl, 'AWS_KEY', 'another-key');
  expect((await onWorker('cold', () => agent.run({}, GATED_RUN))).error.message).toContain(
    'SignatureDoesNotMatch',
  );
});
