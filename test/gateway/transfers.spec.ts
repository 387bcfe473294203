import { createHash } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { gzipSync } from 'node:zlib';
import { Database } from '../../src/platform/database/index.js';
import { BlobStore } from '../../src/platform/storage/index.js';
import { removeRuns } from '../../src/runs/index.js';
import { journalOf, LOOPBACK, node, resume, runGranted } from '../support/gateway.js';
import { useHttpServer } from '../support/http.js';
import { usePawl } from '../support/pawl.js';
import { setSecret } from '../support/project.js';
import { rawClient } from '../support/raw-requests.js';

const SECRET = 'a-secret-of-some-length';
const MIB = 2 ** 20;

const pawl = usePawl({
  variables: { ...LOOPBACK.variables, PAWL_MAX_CALL_MIB: '1', PAWL_MAX_TRANSFER_MIB: '8' },
});
let handle: (request: IncomingMessage, response: ServerResponse) => unknown;
let seen: string[];
const store = useHttpServer((request, response) => {
  seen.push(`${request.method} ${request.url}`);
  if (request.url === '/done') response.end('{}');
  else handle(request, response);
});
beforeAll(() => setSecret(pawl, 'KEY', SECRET));
beforeEach(() => void (seen = []));

const sha256 = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');

function specs() {
  const operations = {
    get: { method: 'GET', path: '/{key}' },
    put: { method: 'PUT', path: '/{key}', safety: { trusted: true } },
    done: { method: 'POST', path: '/done' },
  };
  const http = {
    baseUrl: store.url,
    alias: 'http://store.test',
    headers: { authorization: 'env:KEY' },
    passHeaders: ['range'],
  };
  return { tools: { store: { type: 'http', http, operations } } };
}

/** Runs code that sets `result`, suspends it, and checks that the resumed run has come to the same. */
async function suspendedAfter(code: string) {
  const files = rawClient(`S = "http://store.test"\n${code}
pawl.call("tool.store.done", {"result": result})
pawl.output(result)`);
  const run = await runGranted(pawl, files, specs());
  const resumed = await resume(pawl, run);
  expect(resumed).toMatchObject({ error: null, output: run.pendingApprovals[0].arguments.result });
  return resumed;
}

it('keeps a large upload and download in the blob store, masked, for as long as the run', async () => {
  const line = (text: string) => `${'x'.repeat(65_000)}${text}`;
  const uploads: number[] = [];
  handle = async (request, response) => {
    if (request.method === 'GET') return response.writeHead(200).end(line(SECRET).repeat(50));
    const body = Buffer.concat(await request.toArray());
    uploads.push(body.length - Number(request.headers['content-length']));
    response.end(sha256(body.subarray(body.indexOf('\r\n') + 2, body.lastIndexOf('\r\n--'))));
  };
  // What a subprocess draws is not replayed, so the boundary differs in the second attempt.
  const run = await suspendedAfter(`
boundary = os.popen("head -c 8 /dev/urandom | od -An -tx8").read().strip().encode()
parts = iter([b"--" + boundary + b"\\r\\n", b"y" * ${3 * MIB}, b"\\r\\n--" + boundary + b"--"])
result = [start("PUT", S + "/up", parts, {"Content-Type": b"multipart/form-data; boundary=" + boundary}).read().decode(),
          hashlib.sha256(start("GET", S + "/down").read()).hexdigest(), len(boundary), send("PUT", S + "/more", b"z" * ${9 * MIB})]`);
  const masked = line('[masked]').repeat(50);
  expect(run.output).toEqual([sha256('y'.repeat(3 * MIB)), sha256(masked), 16, 'LIMIT_EXCEEDED']);
  expect([seen, uploads]).toEqual([['PUT /up', 'GET /down', 'POST /done'], [0]]);
  const journal = await journalOf(pawl, run.id);
  expect(journal[3].detail).toMatchObject({
    masked: 50,
    blob: { digest: sha256(masked), bytes: masked.length },
  });
  expect(Math.max(...journal.map(({ body }) => body.length))).toBeLessThan(1000);

  const collect = async () => (await pawl.must('garbageCollect', {}, 'report { blobs }')).report.blobs;
  const faultOf = async () => (await pawl.run(run.id, 'journalFault')).journalFault;
  expect([await collect(), await faultOf()]).toEqual([0, null]);
  await pawl.get(BlobStore).remove(journal[0].detail.blob.digest);
  expect(await faultOf()).toContain('is missing');
  await removeRuns(pawl.get(Database), [run.id]);
  expect(await collect()).toBe(1);
  await expect(pawl.get(BlobStore).read(sha256(masked)).next()).rejects.toThrow('is missing');
});

it('streams an answer, and gives a resumed run the same parts, also of one that broke off or was left', async () => {
  const streams = new Map<string, ServerResponse>();
  handle = async ({ url }, response) => {
    if (url !== '/more' && url !== '/cut') {
      response.writeHead(200, {
        'content-type': url === '/lines' ? 'application/x-ndjson' : 'text/event-stream',
      });
      return streams.set(url!, response) && response.write(`data: 1\ndata: ${SECRET.slice(0, 9)}`);
    }
    // The stream goes on only once the agent has shown that it has its start.
    if (url === '/more') streams.get('/lines')!.end(`${SECRET.slice(9)}\n`);
    else
      await Promise.all([
        streams.get('/broken')!.destroy(),
        streams.get('/endless')!.closed || once(streams.get('/endless')!, 'close'),
      ]);
    response.end();
  };
  const run = await suspendedAfter(`
lines = start("GET", S + "/lines")
result = [lines.readline().decode(), send("GET", S + "/more"), lines.read().decode()]
endless = start("GET", S + "/endless")
result.append(endless.readline().decode())
endless.close()
broken = start("GET", S + "/broken")
result += [broken.readline().decode(), send("GET", S + "/cut")]
try: broken.read()
except http.client.IncompleteRead: result.append("cut")`);
  expect(run.output).toEqual(['data: 1\n', 200, 'data: [masked]\n', 'data: 1\n', 'data: 1\n', 200, 'cut']);
  expect(seen).toEqual(['GET /lines', 'GET /more', 'GET /endless', 'GET /broken', 'GET /cut', 'POST /done']);
});

it('gives each of several streams at once its own bytes, beside a call that waits for approval', async () => {
  const streams: ServerResponse[] = [];
  handle = ({ url }, response) => {
    if (url === '/more')
      return [...streams.splice(0).map((each) => each.end(each.req.url!.repeat(MIB))), response.end()];
    streams.push(response.writeHead(200));
    response.write('start\n');
  };
  const files = node(`
const approved = pawl.call('tool.store.done', {});
const answers = await Promise.all(['a', 'b', 'c'].map((key) => fetch('http://store.test/' + key)));
await fetch('http://store.test/more');
const texts = await Promise.all(answers.map((answer) => answer.text()));
await approved;
pawl.output(texts.map((text) => [...new Set(text.slice(6))].join('') + (text.length - 6)));`);
  const run = await resume(pawl, await runGranted(pawl, files, specs()));
  expect(run).toMatchObject({ attempt: 2, output: ['/a', '/b', '/c'].map((key) => key + 2 * MIB) });
  expect(seen.toSorted()).toEqual(['GET /a', 'GET /b', 'GET /c', 'GET /more', 'POST /done']);
});

it('streams an answer of any successful status with its length, which a mask does not change', async () => {
  let stream: ServerResponse;
  const rest = `{"key": "${SECRET}"}\n`;
  handle = ({ url }, response) => {
    if (url === '/more') return [stream.end(rest), response.end()];
    stream = response.writeHead(201, { 'content-length': 3 + rest.length });
    response.write('{}\n');
  };
  const run = await suspendedAfter(`
lines = start("PUT", S + "/lines")
result = [lines.status, lines.length, lines.readline().decode(), send("GET", S + "/more"), lines.read().decode()]`);
  const masked = `{"key": "${'[masked]'.padEnd(SECRET.length)}"}\n`;
  expect(run.output).toEqual([201, 3 + rest.length, '{}\n', 200, masked]);
  expect(seen).toEqual(['PUT /lines', 'GET /more', 'POST /done']);
});

it('leaves a range of compressed bytes as it is, and refuses at once an answer that says it is too large', async () => {
  const stored = gzipSync('x'.repeat(10_000));
  const label = { 'content-encoding': 'gzip', 'content-md5': 'of-the-stored-bytes' };
  handle = ({ url, headers }, response) => {
    if (url === '/huge') response.writeHead(200, { 'content-length': 9 * MIB }).write('x');
    else
      response
        .writeHead(headers.range ? 206 : 200, label)
        .end(stored.subarray(0, headers.range ? 30 : undefined));
  };
  const run = await suspendedAfter(`
answers = [start("GET", S + "/stored", None, headers) for headers in [{"Range": "bytes=0-29"}, {}]]
result = [[each.getheader("content-encoding"), each.getheader("content-md5"), each.read().hex()[:60]] for each in answers]
result.append(send("GET", S + "/huge"))`);
  expect(run.output).toEqual([
    [...Object.values(label), stored.toString('hex', 0, 30)],
    [null, null, '78'.repeat(30)],
    'LIMIT_EXCEEDED',
  ]);
});
