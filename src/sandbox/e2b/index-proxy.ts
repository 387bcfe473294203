import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { unescape } from 'node:querystring';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { messageOf } from '../../platform/index.js';
import { Runtime } from '../../runtimes/index.js';
import { GUEST } from '../sandbox.js';

/** The index, as an installer in a sandbox knows it. */
export const PROXIED_INDEX = `${GUEST.origin}/index/`;

/** Where a page names a file: in the HTML of a Python index, and in npm's JSON. */
const LINKS = {
  PYTHON: /(?<=<a\s(?:[^>]*?\s)?href=["'])[^"']+/gi,
  NODE: /(?<="tarball":\s*")[^"]+/g,
} satisfies Record<Runtime, RegExp>;
/** Beside a wheel, an index may offer its metadata alone. */
const METADATA = '.metadata';

/**
 * Fetches for an installer that has no network, and keeps the index's address and credentials from it.
 * That can ask only for the index's pages, and for the files that those have named.
 */
export class IndexProxy {
  /** Why the index last gave no answer, which the installer cannot know. */
  trouble = '';
  private readonly index: URL;
  private readonly files: URL[] = [];
  /** No connection is kept alive. An index closes one that it takes for idle, and undici then drops what a slow installer has yet to read. */
  private readonly dispatcher = new EnvHttpProxyAgent({ pipelining: 0 });
  private readonly server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, (request, response) => {
    this.answer(request, response).catch((error: Error) => {
      this.trouble = `${this.index.host} gave no answer (${messageOf(error.cause ?? error)}).`;
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end();
    });
  });

  constructor(
    private readonly runtime: Runtime,
    index: string,
  ) {
    this.index = new URL(index.replace(/\/?$/, '/'));
  }

  readonly accept = (socket: Duplex): void => void this.server.emit('connection', socket);

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  private async answer(
    { method, url = '', headers }: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const [, route, ...path] = url.split('/');
    const target = route === 'index' ? this.pageAt(path.join('/')) : this.fileAt(path);
    if (method !== 'GET' || !target) return void response.writeHead(404).end();
    const isHtml = route === 'index' && this.runtime === Runtime.PYTHON;
    const answer = await this.get(target, isHtml ? 'text/html' : (headers.accept ?? '*/*'));
    if (!answer.ok || !answer.body) {
      await answer.body?.cancel();
      return void response.writeHead(answer.status).end();
    }
    if (route !== 'index') return pipeline(answer.body, response);
    const page = (await answer.text()).replace(LINKS[this.runtime], (link) => this.offer(link, answer.url));
    response.writeHead(200, { 'content-type': isHtml ? 'text/html' : 'application/json' }).end(page);
  }

  private pageAt(path: string): URL | null {
    const page = new URL(`./${path}`, this.index);
    return page.href.startsWith(this.index.href) ? page : null;
  }

  private fileAt([number, name = '']: string[]): URL | null {
    const file = this.files[Number(number)];
    if (!file || !name.endsWith(METADATA)) return file ?? null;
    return Object.assign(new URL(file), { pathname: file.pathname + METADATA });
  }

  /** Gives the address by which the installer may ask for it. */
  private offer(link: string, page: string): string {
    const written = this.runtime === Runtime.PYTHON ? link.replaceAll('&amp;', '&') : unescapeJson(link);
    const file = URL.parse(written, page);
    if (!file) return '';
    const name = file.pathname.slice(file.pathname.lastIndexOf('/') + 1);
    return `${GUEST.origin}/files/${this.files.push(file) - 1}/${name}${file.hash}`;
  }

  /** The index's credentials go to its own origin alone. `fetch` drops them at a redirect to another. */
  private get(target: URL, accept: string): Promise<Response> {
    const { username, password } = target.origin === this.index.origin ? this.index : target;
    const credentials = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64');
    return fetch(Object.assign(new URL(target), { username: '', password: '' }), {
      headers: { accept, ...((username || password) && { authorization: `Basic ${credentials}` }) },
      dispatcher: this.dispatcher,
    });
  }
}

const unescapeJson = (text: string): string => JSON.parse(`"${text}"`) as string;
