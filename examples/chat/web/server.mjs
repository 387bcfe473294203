// Serves the page, and starts a run for each message. The key stays here.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const { PAWL_URL = 'http://127.0.0.1:4747', CHAT_KEY, PORT = 3000 } = process.env;
const page = readFileSync(new URL('index.html', import.meta.url));

/** Gives the URL at which the browser can read the reply. */
async function startTurn(session, message) {
  const answer = await fetch(`${PAWL_URL}/agents/chat/runs`, {
    method: 'POST',
    headers: { authorization: `Bearer ${CHAT_KEY}`, 'content-type': 'application/json' },
    body: JSON.stringify({ params: { message }, session, wait: false }),
  });
  const { streamPath, errors } = await answer.json();
  if (!answer.ok) throw new Error(errors[0].message);
  return PAWL_URL + streamPath;
}

const server = createServer(async (request, response) => {
  // A real application would name the session after the user who has signed in.
  const session = /\bchat=([\da-f-]{36})/.exec(request.headers.cookie ?? '')?.[1];
  if (request.method === 'GET' && request.url === '/') {
    response.setHeader('set-cookie', `chat=${session ?? randomUUID()}; HttpOnly; SameSite=Strict`);
    return response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(page);
  }
  if (request.method !== 'POST' || request.url !== '/messages') return response.writeHead(404).end();
  if (!session) return response.writeHead(403).end('Load the page again, with cookies allowed.');
  try {
    const { message } = await json(request);
    response.end(await startTurn(session, message));
  } catch (error) {
    response.writeHead(502).end(error.message);
  }
});

server.listen(PORT, '127.0.0.1', () => console.log(`Open http://127.0.0.1:${server.address().port}`));
