import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { FORMATS } from '../test/frameworks/support/vendor-formats.js';
import type { ProjectSpecs } from '../test/support/project.js';
import { MODEL_SAYS } from './workloads.js';

const PRICE = { inputUsdPerMillion: 1, outputUsdPerMillion: 1 };

export const answerAtOnce: RequestListener = (request, response) => {
  const answer = FORMATS[request.url?.split('/').at(-1) ?? '']?.(MODEL_SAYS, 'stand-in').whole;
  response.statusCode = answer ? 200 : 404;
  response.setHeader('content-type', 'application/json');
  request.resume().on('end', () => response.end(JSON.stringify(answer ?? {})));
};

/** Stands in for OpenAI and Anthropic on loopback. */
export class Model {
  private answer = answerAtOnce;

  private constructor(private readonly url: string) {}

  static async start(): Promise<Model> {
    const server = createServer();
    await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }).unref(), 'listening');
    const model = new Model(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    server.on('request', (request, response) => model.answer(request, response));
    return model;
  }

  /** Has it answer in another way for as long as `work` takes. */
  async answering<T>(answer: RequestListener, work: () => Promise<T>): Promise<T> {
    this.answer = answer;
    return work().finally(() => (this.answer = answerAtOnce));
  }

  /** What points the vendors' SDKs here, outside Pawl. */
  get variables(): Record<string, string> {
    return {
      OPENAI_BASE_URL: `${this.url}/v1`,
      OPENAI_API_KEY: 'unused',
      ANTHROPIC_BASE_URL: this.url,
      ANTHROPIC_API_KEY: 'unused',
    };
  }

  /** A project in which these agents may call the models `gpt` and `claude`. */
  grantedTo(agents: { name: string }[]): ProjectSpecs {
    const grants = { model: 'openai/gpt', models: ['anthropic/claude'] };
    return {
      providers: {
        openai: { type: 'openai', baseUrl: `${this.url}/v1`, pricing: { gpt: PRICE } },
        anthropic: { type: 'anthropic', baseUrl: this.url, pricing: { claude: PRICE } },
      },
      agents: Object.fromEntries(agents.map(({ name }) => [name, { ...grants }])),
    };
  }
}
