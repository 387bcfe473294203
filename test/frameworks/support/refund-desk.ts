import { randomInt, randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { sendJson, useRecordingServer, type Grant, type Seen } from '../../support/gateway.js';
import { PRICING, sse } from '../../support/model-server.js';
import { FORMATS, type Turn } from './vendor-formats.js';

/** Taken in turn, so that answers do not arrive in the order of their questions. */
const DELAYS_MS = [120, 10, 60, 0, 90, 30, 45];

export interface Exchange {
  /** What it is for, and each order that it names, such as `refund A-1`. */
  subject: string;
  request: Seen;
  answer: any;
}

const formatAt = (url: string) => FORMATS[url.split('?')[0]!.split('/').at(-1)!]!;
const mark = () => randomUUID().slice(0, 8);
const ordersIn = (text: string) => [...new Set(text.match(/(?<![A-Z0-9-])[A-Z]-\d\b/g))].join(' ');

/**
 * The shop and the model that the agents in `agents/` work with. Each answer names its order and is never
 * given twice, so one that is swapped, or asked for again, shows in what follows from it.
 */
export function useRefundDesk() {
  const exchanges: Exchange[] = [];
  /** The subjects to whose next question the model never finishes its answer. That is no exchange. */
  const toLose = new Set<string>();
  beforeEach(() => {
    exchanges.length = 0;
    toLose.clear();
  });

  const pause = () => delay(DELAYS_MS[exchanges.length % DELAYS_MS.length]);

  const shop = useRecordingServer(async (request, response) => {
    const route = request.url.split(/[/?]/)[1]!;
    const order = route === 'reports' ? '' : ordersIn(`${request.url} ${request.body}`);
    const facts = { orders: { paid: randomInt(1, 1e6) }, history: { note: mark() } }[route];
    const answer = { order, ...(facts ?? { receipt: `rcpt-${mark()}` }) };
    exchanges.push({ subject: `${route} ${order}`.trim(), request, answer });
    await pause();
    sendJson(response, answer);
  });

  const model = useRecordingServer(async (request, response) => {
    const { subject, text, turn } = think(request.json);
    if (toLose.delete(subject)) return beginToSay(turn, request, response);
    exchanges.push({ subject, request, answer: text });
    await pause();
    await say(turn, request, response);
  });

  /** Each POST needs approval, unless the shop is trusted. */
  const granting = ({ trusted = false } = {}): Grant => ({
    providers: {
      openai: { type: 'openai', baseUrl: `${model.url}/v1`, pricing: { gpt: PRICING } },
      anthropic: { type: 'anthropic', baseUrl: model.url, pricing: { claude: PRICING } },
    },
    agent: { model: 'openai/gpt', models: ['anthropic/claude'] },
    tools: {
      shop: {
        type: 'http',
        http: { baseUrl: shop.url },
        safety: { trusted },
        operations: {
          order: { method: 'GET', path: '/orders/{id}' },
          history: { method: 'GET', path: '/history/{id}' },
          refund: { method: 'POST', path: '/refunds' },
          report: { method: 'POST', path: '/reports' },
          upload: { method: 'POST', path: '/uploads' },
        },
      },
    },
  });

  const about = (subject: string) => exchanges.find((each) => each.subject === subject)!;
  return { shop, model, exchanges, toLose, about, granting };
}

/** The model looks an order up, refunds what was paid, and replies with the receipt. With no tools, it only talks. */
function think({ messages, input, tools }: any): { subject: string; text: string; turn: Turn } {
  const conversation = JSON.stringify(messages ?? input);
  const order = ordersIn(conversation);
  const paid = /paid\W+(\d+)/.exec(conversation)?.[1];
  const receipt = /rcpt-\w+/.exec(conversation)?.[0];
  const stage = receipt ? 'reply' : paid ? 'decide' : 'triage';
  const text = [stage, order, receipt, mark()].filter(Boolean).join(' ');
  const calls = {
    triage: ['look_up', 'history'].map((name) => ({ name, input: { order } })),
    decide: [{ name: 'refund', input: { order, amount: Number(paid), reason: text } }],
    reply: undefined,
  }[stage];
  return { subject: `${stage} ${order}`, text, turn: (tools && calls) ?? text };
}

function beginToSay(turn: Turn, { url, json }: Seen, response: ServerResponse) {
  const [first] = formatAt(url)(turn, json.model).events;
  if (json.stream) response.writeHead(200, { 'content-type': 'text/event-stream' }).write(sse(first));
}

export async function say(turn: Turn, { url, json }: Seen, response: ServerResponse) {
  const { whole, events } = formatAt(url)(turn, json.model);
  if (!json.stream) return sendJson(response, whole);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    response.write(sse(event));
    await delay(3);
  }
  response.end();
}
