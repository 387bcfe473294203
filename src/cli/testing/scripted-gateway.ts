import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { CallError, jsonAnswer, parseJson, type Answer } from '../../gateway/call.js';
import { GuestTls } from '../../gateway/guest/guest-tls.js';
import { replyWithError } from '../../gateway/guest/refusals.js';
import { forSdk, reply } from '../../gateway/guest/replies.js';
import { ENDPOINTS, isPosted } from '../../gateway/models/endpoints.js';
import { askMock } from '../../gateway/models/mock/mock-model.js';
import type { Turn } from '../../gateway/models/mock/mock-formats.js';
import { readModelPath } from '../../gateway/models/request/model-paths.js';
import { DomainError, isRecord, type Json, type JsonObject } from '../../platform/index.js';
import { VENDOR_URLS } from '../../projects/index.js';
import { GUEST } from '../../sandbox/index.js';
import { resolveAnswer, type Ask, type Script } from './script.js';
import { ScriptedMembers, type Stage } from './scripted-members.js';

const OWN_HOSTS = ['pawl', new URL(GUEST.origin).host];
const VENDOR_HOSTS = Object.values(VENDOR_URLS).map((url) => new URL(url).host);
const TOOL_CALLS = z.strictObject({
  tool_calls: z.array(z.object({ name: z.string(), arguments: z.custom<Json>() })),
});

/** Stands in for the gateway in a test. It answers from the test's script, and has no way to anything else. */
export class ScriptedGateway implements Stage {
  readonly calls: { uses: string; args: Json }[] = [];
  readonly attachments: Record<string, string> = {};
  readonly members: ScriptedMembers;
  private readonly server = createServer(
    { keepAliveTimeout: 0 },
    (request, response) => void this.serve(request, response),
  );
  readonly tls = new GuestTls((socket) => this.server.emit('connection', socket));
  private toolCalls = 0;

  /** `fail` ends the run, for a fault of the test's that the agent must not get to catch. */
  constructor(
    private readonly script: Script,
    private readonly ask: Ask,
    private readonly fail: (error: unknown) => void,
  ) {
    this.members = new ScriptedMembers(script, this);
  }

  note(uses: string, args: Json): void {
    if (uses) this.calls.push({ uses, args });
  }

  async answer(uses: string, args: Json, given: Json | undefined, missing: string): Promise<Json> {
    this.note(uses, args);
    if (given !== undefined) return resolveAnswer(given, args, this.ask);
    const asked = JSON.stringify(args).slice(0, 1000);
    throw new DomainError('NO_ANSWER', `The test has no answer in ${missing}. The agent asked: ${asked}`);
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.url === '/turns') return giveTurns(request, response);
    const body = await buffer(request).catch(() => null);
    try {
      if (body) reply(response, await this.route(request, body));
    } catch (error) {
      if (error instanceof CallError) replyWithError(response, error);
      else this.fail(error);
    }
  }

  private async route(
    { method = '', url = '', headers, socket }: IncomingMessage,
    body: Buffer,
  ): Promise<Answer> {
    const { host = '' } = headers;
    const [path = '', query = ''] = url.split(/\?(.*)/s);
    const isOwn = OWN_HOSTS.includes(host);
    const [, route, rest = ''] = (isOwn && /^\/(\w+)\/?(.*)$/.exec(path)) || [];
    const given = parseJson(body.toString()) as Json | undefined;
    const args = isRecord(given) ? given : {};
    if (route === 'call') return forSdk(await this.askTool(args), true);
    if (route === 'sdk') return jsonAnswer(await this.members.answer(rest, args));
    if (route === 'step') return rest === 'begin' ? jsonAnswer(1, 201) : jsonAnswer(null);
    if (route === 'files') return this.attach(rest, body);

    const origin = `${'encrypted' in socket ? 'https' : 'http'}://${host}`;
    const uses = `${method} ${route === 'tools' ? `tool.${rest}` : origin + path}`;
    const { endpoint } = readModelPath(method, route === 'v1' ? `/${rest}` : path, {});
    const isForModel = route === 'v1' || VENDOR_HOSTS.includes(host);
    if (isForModel && isPosted(endpoint) && !(uses in this.script.http)) return this.askModel(endpoint, args);
    const asked = {
      query: Object.fromEntries(new URLSearchParams(query)),
      body: given ?? (body.toString() || null),
    };
    return asHttp(this.answer(uses, asked, this.script.http[uses], `http["${uses}"]`));
  }

  private askTool({ uses, args = {} }: JsonObject): Promise<Answer> {
    const name = uses as string;
    return asHttp(this.answer(name, args, this.script.tools[name], `tools["${name}"]`));
  }

  /** Embeddings, images and speech are the mock model's. */
  private async askModel(name: Parameters<typeof askMock>[0]['name'], body: JsonObject): Promise<Answer> {
    const endpoint = { ...ENDPOINTS.get(name)!, name };
    if (endpoint.meter !== 'text') return askMock(endpoint, body, null);
    const { models } = this.script;
    const answer = await this.answer(
      'model',
      body,
      Array.isArray(models) ? models.shift() : models,
      'models',
    );
    return askMock(endpoint, body, null, this.turnOf(answer));
  }

  private turnOf(answer: Json): Turn {
    const calls = TOOL_CALLS.safeParse(answer).data?.tool_calls;
    if (!calls) return { calls: [], text: typeof answer === 'string' ? answer : JSON.stringify(answer) };
    return {
      calls: calls.map(({ name, arguments: input }) => ({
        id: `call_${++this.toolCalls}`,
        name,
        input: input ?? {},
      })),
      text: null,
    };
  }

  private attach(hexArguments: string, content: Buffer): Answer {
    const { name } = JSON.parse(Buffer.from(hexArguments, 'hex').toString()) as { name: string };
    this.attachments[name] = content.toString('base64');
    return jsonAnswer({ id: randomUUID(), name, bytes: content.length });
  }
}

/** An error that has a status is the tool's own answer. */
async function asHttp(answering: Promise<Json>): Promise<Answer> {
  const inText = (text: string, status: number): Answer => ({
    status,
    headers: {
      'content-type': status >= 300 && parseJson(text) ? 'application/json' : 'text/plain; charset=utf-8',
    },
    body: Buffer.from(text),
  });
  try {
    const value = await answering;
    return typeof value === 'string' ? inText(value, 200) : jsonAnswer(value);
  } catch (error) {
    if (error instanceof CallError && error.status) return inText(error.body ?? '', error.status);
    throw error;
  }
}

/** Nothing is recorded, so each turn comes as soon as it is asked for. */
function giveTurns(request: IncomingMessage, response: ServerResponse): void {
  createInterface({ input: request })
    .on('error', () => undefined)
    .on('line', (line) => {
      const { ask } = JSON.parse(line) as { ask?: string };
      if (ask) response.write(`>${ask}\n`);
    });
}
