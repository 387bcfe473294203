// E2B on loopback. The control API follows spec/openapi.yml in the repository e2b-dev/E2B, and its refusals e2b-dev/infra.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { useHttpServer } from '../http.js';
import { blankDisk, Box, copyOf } from './box.js';
import { serveEnvd } from './envd.js';
import { refuse, reply, type Received } from './exchange.js';

export const E2B_KEY = 'e2b_the_key_of_the_stand_in';
const TEAM = 'team';
const ENVD_VERSION = '0.6.4';

/** Takes over the requests that it returns true for. `proceed` is what the stand-in would have done. */
export type Mishap = (request: Received, response: ServerResponse, proceed: () => Promise<void>) => unknown;

const wellBehaved = () => ({
  /** A plan's cap on a sandbox's life. */
  maxLifeMs: 3_600_000,
  maxSandboxes: 20,
  memoryMib: 4096,
  /** Programs that the template lacks. */
  lacking: [] as string[],
  mishap: undefined as Mishap | undefined,
  /** What becomes of a stream before its next piece of output: it is dropped, or it falls silent and stays open. */
  cut: (): 'drop' | 'stall' | false => false,
});

export class E2bStandIn {
  /** Everything that it has been sent. */
  readonly received: Received[] = [];
  /** Every sandbox that it has started. */
  readonly boxes: Box[] = [];
  /** The disk of each, by its id. */
  readonly snapshots = new Map<string, string>();
  conduct = wellBehaved();
  private template?: string;
  private readonly server = useHttpServer((request, response) => {
    this.receive(request, response).catch(() => response.destroy());
  });

  get live() {
    return this.boxes.filter(({ isLive }) => isLive);
  }

  /** They leave the SDK no other address. */
  variables = () => ({
    PAWL_SANDBOX: 'e2b',
    E2B_API_KEY: E2B_KEY,
    E2B_API_URL: this.server.url,
    E2B_SANDBOX_URL: this.server.url,
  });

  behave() {
    this.conduct = wellBehaved();
  }

  /** All that it has been sent, as text, with each layer of base64 around a process's input taken off. */
  everything(from = 0) {
    const described = this.received
      .slice(from)
      .map(({ path, query, headers, body }) => `${path}?${query} ${JSON.stringify(headers)} ${body}`);
    const inputs = new Map<unknown, Buffer[]>();
    for (const { path, headers, body } of this.received.slice(from)) {
      if (!path.endsWith('/SendInput')) continue;
      const line = atob(JSON.parse(body.toString()).input.stdin);
      const id = headers['e2b-sandbox-id'];
      inputs.set(id, [...(inputs.get(id) ?? []), Buffer.from(line.split(' ').at(-1)!, 'base64')]);
    }
    return [...described, ...[...inputs.values()].map((each) => Buffer.concat(each))].join('\n');
  }

  private async receive(incoming: IncomingMessage, response: ServerResponse) {
    const { method = '', headers } = incoming;
    const { pathname, searchParams: query } = new URL(incoming.url!, this.server.url);
    const raw = await buffer(incoming);
    const body = headers['content-encoding'] === 'gzip' ? gunzipSync(raw) : raw;
    const request = {
      port: incoming.socket.remotePort,
      method,
      path: decodeURIComponent(pathname),
      query,
      headers,
      body,
    };
    this.received.push(request);
    const proceed = async () =>
      headers['e2b-sandbox-id'] ? this.proxy(request, response) : this.control(request, response);
    if (!(await this.conduct.mishap?.(request, response, proceed))) await proceed();
  }

  private proxy(request: Received, response: ServerResponse) {
    const box = this.live.find(({ id }) => id === request.headers['e2b-sandbox-id']);
    if (!box) return refuse(response, 502, 'The sandbox was not found');
    return serveEnvd(box, request, response, (stream) => {
      const cut = this.conduct.cut();
      if (cut === 'drop') stream.destroy();
      return cut !== false;
    });
  }

  private async control({ method, path, headers, body }: Received, response: ServerResponse) {
    if (headers['x-api-key'] !== E2B_KEY) return refuse(response, 401, 'Invalid API key');
    const input = body.length > 0 ? JSON.parse(body.toString()) : {};
    if (`${method} ${path}` === 'POST /v2/sandboxes') return this.create(input, response);
    if (method === 'DELETE' && path.startsWith('/templates/'))
      return this.deleteSnapshot(path.slice('/templates/'.length), response);

    const [, id, action = ''] = /^\/sandboxes\/(\w+)(\/\w+)?$/.exec(path) ?? [];
    const box = this.live.find((each) => each.id === id);
    if (!id) return refuse(response, 501, `The stand-in has no ${method} ${path}.`);
    if (!box) return refuse(response, 404, `Sandbox "${id}" doesn't exist or you don't have access to it`);
    switch (method + action) {
      case 'GET':
        return reply(response, 200, this.describe(box));
      case 'DELETE':
        await box.kill();
        return reply(response, 204);
      case 'POST/timeout':
        // The service shortens it to the cap, and does not say so.
        box.endIn(Math.min(input.timeout * 1000, +box.startedAt + this.conduct.maxLifeMs - Date.now()));
        return reply(response, 204);
      case 'POST/snapshots':
        this.snapshots.set(`${TEAM}/${input.name}:default`, copyOf(box.disk));
        return reply(response, 201, {
          snapshotID: `${TEAM}/${input.name}:default`,
          names: [`${TEAM}/${input.name}`],
        });
      default:
        return refuse(response, 501, `The stand-in has no ${method} ${path}.`);
    }
  }

  private create(input: Box['request'], response: ServerResponse) {
    const { maxLifeMs, maxSandboxes, lacking } = this.conduct;
    const { templateID, timeout = 15 } = input;
    const disk = /^pawl(-v\d)?$/.test(templateID)
      ? (this.template ??= blankDisk())
      : this.snapshots.get(templateID);
    if (!disk) return refuse(response, 404, `template '${templateID}' not found`);
    if (timeout * 1000 > maxLifeMs)
      return refuse(response, 400, `Timeout cannot be greater than ${maxLifeMs / 3_600_000} hours`);
    if (this.live.length >= maxSandboxes)
      return refuse(response, 429, `you have reached the maximum number of concurrent E2B sandboxes`);
    const box = new Box(disk, input, lacking);
    this.boxes.push(box);
    box.endIn(timeout * 1000);
    reply(response, 201, { ...this.describe(box), envdAccessToken: box.token });
  }

  private deleteSnapshot(id: string, response: ServerResponse) {
    if (this.snapshots.delete(id)) reply(response, 204);
    else refuse(response, 404, `template '${id}' not found`);
  }

  private describe({ id, request, startedAt, endAt }: Box) {
    const size = { cpuCount: 2, memoryMB: this.conduct.memoryMib, diskSizeMB: 10_240 };
    const names = { sandboxID: id, templateID: request.templateID, clientID: 'stand-in' };
    return { ...names, ...size, startedAt, endAt, state: 'running', envdVersion: ENVD_VERSION };
  }
}

/** One stand-in for all the tests of the file or the `describe` that calls this. Each finds it well behaved. */
export function useE2b() {
  const e2b = new E2bStandIn();
  afterEach(() => e2b.behave());
  afterAll(() => Promise.all(e2b.boxes.map((box) => box.kill())));
  return e2b;
}
