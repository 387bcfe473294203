import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { Readable } from 'node:stream';
import { sendJson } from '../../support/gateway.js';
import { useHttpServer } from '../../support/http.js';

export const SERVICE_KEY = 'the-key-that-no-sandbox-sees';
export const MIB_OF = { down: Buffer.alloc(2 ** 20, 'd'), up: Buffer.alloc(2 ** 20, 'u') };

const TRUSTED = { safety: { trusted: true } };
const get = (path: string) => ({ method: 'GET', path });
const post = (path: string, more: object = {}) => ({ method: 'POST', path, ...more });

/** Stand-ins for GitHub, Stripe and Slack, each below a path of one server, and the tools that lead there. */
export function useServiceServers() {
  const seen: { line: string; headers: IncomingHttpHeaders; body: Buffer }[] = [];
  beforeEach(() => void (seen.length = 0));

  const server = useHttpServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, server.url);
    const entry = {
      line: `${request.method} ${request.url}`,
      headers: request.headers,
      body: Buffer.alloc(0),
    };
    seen.push(entry);
    if (request.headers.authorization !== `Bearer ${SERVICE_KEY}`) return sendJson(response, {}, 401);
    if (pathname.endsWith('/tarball')) {
      if (request.method === 'GET') return Readable.from(Array(200).fill(MIB_OF.down)).pipe(response);
      const hash = createHash('sha256');
      for await (const chunk of request) hash.update(chunk);
      return sendJson(response, { sha256: hash.digest('hex') });
    }
    entry.body = Buffer.concat(await request.toArray());
    const page = Number(searchParams.get('page') ?? 1);
    // GitHub's links name a repository by its number.
    const byId = `${server.url}/github/repositories/7`;
    if (request.method === 'GET' && pathname.endsWith('/issues')) {
      const link = page < 3 ? { link: `<${byId}/issues?per_page=2&page=${page + 1}>; rel="next"` } : {};
      return sendJson(response, [{ number: 2 * page - 1 }, { number: 2 * page }], 200, link);
    }
    if (pathname === '/github/repos/acme/store') return sendJson(response, {}, 301, { location: byId });
    const answer = {
      '/github/repositories/7': { full_name: 'acme/shop' },
      '/github/repos/acme/shop/contents/src/a.ts': { path: 'src/a.ts' },
      '/github/repos/acme/shop/issues': { number: 7 },
      '/stripe/v1/charges/ch_1': { id: 'ch_1', amount: 500 },
      '/stripe/v1/refunds': { id: 're_1' },
      '/slack/chat.postMessage': { ok: true, ts: '1.2' },
      '/slack/files.getUploadURLExternal': {
        ok: true,
        file_id: 'F1',
        upload_url: 'https://files.slack.com/upload/v1/abc',
      },
      '/slack-files/upload/v1/abc': 'OK',
      '/slack/files.completeUploadExternal': { ok: true, files: [{ id: 'F1' }] },
    }[decodeURIComponent(pathname)];
    sendJson(response, answer ?? {}, answer ? 200 : 404, { 'request-id': `req_${seen.length}` });
  });

  const toolAt = (name: string, alias: string, operations: object, more: object = {}) => ({
    type: 'http',
    http: {
      baseUrl: `${server.url}/${name}`,
      alias,
      headers: { Authorization: 'Bearer env:SERVICE_KEY' },
      ...more,
    },
    operations,
  });
  const tools = () => ({
    github: toolAt('github', 'https://api.github.com', {
      repo: get('/repos/{owner}/{repo}'),
      repoById: get('/repositories/{id}'),
      issues: get('/repos/{owner}/{repo}/issues'),
      issuesById: get('/repositories/{id}/issues'),
      file: get('/repos/{owner}/{repo}/contents/{path...}'),
      download: get('/repos/{owner}/{repo}/tarball'),
      upload: { method: 'PUT', path: '/repos/{owner}/{repo}/tarball', ...TRUSTED },
      open: post('/repos/{owner}/{repo}/issues', { schema: { required: ['title'] } }),
    }),
    stripe: toolAt(
      'stripe',
      'https://api.stripe.com',
      {
        charge: get('/v1/charges/{id}'),
        update: post('/v1/charges/{id}', TRUSTED),
        refund: post('/v1/refunds', {
          body: 'form',
          schema: { properties: { amount: { type: 'integer', maximum: 500 } } },
        }),
      },
      { passHeaders: ['Stripe-Account'] },
    ),
    slack: toolAt('slack', 'https://slack.com/api', {
      post: post('/chat.postMessage', TRUSTED),
      startUpload: post('/files.getUploadURLExternal', TRUSTED),
      share: post('/files.completeUploadExternal'),
    }),
    'slack-files': toolAt('slack-files', 'https://files.slack.com', {
      upload: post('/upload/{id...}', TRUSTED),
    }),
  });
  return { seen, tools, lines: () => seen.map(({ line }) => line) };
}
