// The daemon inside each of E2B's sandboxes, after spec/envd in the repository e2b-dev/E2B.
// Its services speak the Connect protocol, in JSON.
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { basename } from 'node:path';
import { text } from 'node:stream/consumers';
import { BoxProcess, type Box, type ProcessEvent } from './box.js';
import { refuse, reply, type Received } from './exchange.js';

const ENVELOPE_BYTES = 5;
const END_OF_STREAM = 2;
const KINDS: Record<string, string> = { d: 'DIRECTORY', f: 'FILE', l: 'SYMLINK' };

/** Asked before each piece of output goes out. True cuts the stream there. */
export type Cut = (response: ServerResponse) => boolean;

export async function serveEnvd(box: Box, request: Received, response: ServerResponse, cut: Cut) {
  const route = `${request.method} ${request.path}`;
  if (route === 'GET /health') return reply(response, 204);
  if (request.headers['x-access-token'] !== box.token) return refuse(response, 401, 'unauthorized access');
  if (route === 'GET /files') return download(box, request, response, cut);
  if (route === 'POST /files') return upload(box, request, response);
  if (route === 'POST /filesystem.Filesystem/ListDir') return list(box, request, response);
  if (route === 'POST /process.Process/Start') return start(box, request, response, cut);
  if (route === 'POST /process.Process/Connect') return connect(box, request, response, cut);
  if (route === 'POST /process.Process/SendInput') return sendInput(box, request, response);
  refuse(response, 501, `The stand-in has no ${route}.`);
}

async function download(box: Box, { query }: Received, response: ServerResponse, cut: Cut) {
  const path = query.get('path')!;
  const [code] = await once(await box.spawn(['test', '-f', path]), 'close');
  if (code !== 0) return refuse(response, 404, `path '${path}' does not exist`);
  const reader = await box.spawn(['cat', path]);
  response.writeHead(200, { 'content-type': 'application/octet-stream' });
  for await (const chunk of reader.stdout) {
    if (cut(response)) return;
    await new Promise((resolve) => response.write(chunk, resolve));
  }
  if (box.isLive) response.end();
}

async function upload(box: Box, { query, headers, body }: Received, response: ServerResponse) {
  if (headers['content-type'] !== 'application/octet-stream')
    return refuse(response, 501, 'The stand-in takes no forms.');
  const path = query.get('path')!;
  const writer = await box.spawn(['sh', '-c', 'mkdir -p "$(dirname "$0")" && cat > "$0"', path]);
  writer.stdin.on('error', () => undefined).end(body);
  const [code] = await once(writer, 'close');
  if (code === 0) reply(response, 200, [{ name: basename(path), path, type: 'file' }]);
  else refuse(response, 500, 'error writing file');
}

async function list(box: Box, { body }: Received, response: ServerResponse) {
  const { path } = JSON.parse(body.toString());
  const finder = await box.spawn(['find', path, '-mindepth', '1', '-maxdepth', '1', '-printf', '%y%p\\0']);
  const [found, [code]] = await Promise.all([text(finder.stdout), once(finder, 'close')]);
  if (code !== 0) return reply(response, 404, { code: 'not_found', message: `path not found: ${path}` });
  const entries = found
    .split('\0')
    .slice(0, -1)
    .map((line) => ({ name: basename(line), path: line.slice(1), type: `FILE_TYPE_${KINDS[line[0]!]}` }));
  reply(response, 200, { entries });
}

async function start(box: Box, { body, headers }: Received, response: ServerResponse, cut: Cut) {
  if (headers.authorization !== `Basic ${btoa('root:')}`)
    return endStream(response, { code: 'unauthenticated', message: 'The stand-in has no user but root.' });
  const { process: config, stdin } = JSON.parse(body.subarray(ENVELOPE_BYTES).toString());
  const child = await box.spawn([config.cmd, ...config.args], config.envs);
  if (!stdin) child.stdin.end();
  box.processes.set(child.pid!, new BoxProcess(child));
  child.on('close', () => box.processes.delete(child.pid!));
  follow(box, child.pid!, response, cut);
}

function connect(box: Box, { body }: Received, response: ServerResponse, cut: Cut) {
  const { pid } = JSON.parse(body.subarray(ENVELOPE_BYTES).toString()).process;
  if (box.processes.has(pid)) follow(box, pid, response, cut);
  else endStream(response, { code: 'not_found', message: `process with pid ${pid} not found` });
}

function follow(box: Box, pid: number, response: ServerResponse, cut: Cut) {
  const running = box.processes.get(pid)!;
  const forward = (event: ProcessEvent) => {
    // A machine that is switched off says no goodbye.
    if (!box.isLive) return void response.destroy();
    if (cut(response)) return void running.off('event', forward);
    send(response, { event });
    if ('end' in event) endStream(response);
  };
  send(response, { event: { start: { pid } } });
  running.on('event', forward);
  response.on('close', () => running.off('event', forward));
}

async function sendInput(box: Box, { body }: Received, response: ServerResponse) {
  const { process: selector, input } = JSON.parse(body.toString());
  const stdin = box.processes.get(selector.pid)?.child.stdin;
  if (!stdin) return reply(response, 404, { code: 'not_found', message: 'process not found' });
  const error = await new Promise((resolve) => stdin.write(Buffer.from(input.stdin, 'base64'), resolve));
  if (error) reply(response, 500, { code: 'internal', message: 'error writing to stdin' });
  else reply(response, 200, {});
}

function send(response: ServerResponse, message: object, flags = 0) {
  if (!response.headersSent) response.writeHead(200, { 'content-type': 'application/connect+json' });
  const json = Buffer.from(JSON.stringify(message));
  const envelope = Buffer.alloc(ENVELOPE_BYTES, flags);
  envelope.writeUInt32BE(json.length, 1);
  response.write(Buffer.concat([envelope, json]));
}

function endStream(response: ServerResponse, error?: object) {
  send(response, { error }, END_OF_STREAM);
  response.end();
}
