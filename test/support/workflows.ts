import { succeeded, type Client } from './client.js';
import { applyProject, projectOf, type ProjectSpecs } from './project.js';
import { sendJson, shopAt, useRecordingServer } from './gateway.js';

const CHILD = 'id step status output params version { number } snapshot { digest } error { code }';
export const FLOW = `id status output costUsd logText error { code message } snapshot { digest }
  pendingApprovals { id uses arguments } children { ${CHILD} }`;

export const dispatchWorkflow = (client: Client, workflow: string, input: object = {}) =>
  client.mutate('runDispatch', { workflow, ...input }, `run { ${FLOW} }`);

/** The run, once it has ended or is suspended. */
export const runWorkflow = async (client: Client, workflow: string, params: object = {}) =>
  succeeded(await dispatchWorkflow(client, workflow, { params, wait: true })).run;

/** Decides the run's one pending approval, and gives the run once it is at rest again. */
export async function decideAndWait(client: Client, run: any, decision = 'APPROVE', input: object = {}) {
  expect(run).toMatchObject({ status: 'SUSPENDED', pendingApprovals: [{}] });
  await client.must('approvalDecide', { id: run.pendingApprovals[0].id, decision, ...input });
  return client.waitForRun(run.id, FLOW);
}

export interface Turn {
  text?: string;
  /** Each is a tool's name and its arguments. */
  calls?: [string, unknown][];
  cutShort?: boolean;
  /** In place of the usual reason for ending the turn. */
  reason?: string | null;
  /** A whole answer, in place of the turn. */
  body?: object;
  /** An error in place of the turn. */
  status?: number;
  headers?: object;
  /** More fields of an OpenAI message. */
  extra?: object;
}

function openAiAnswer({ text = null as any, calls = [], cutShort, reason, extra }: Turn, turn: number) {
  const tool_calls = calls.map(([name, args], index) => ({
    id: `call_${turn}_${index}`,
    type: 'function',
    function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
  }));
  const message = {
    role: 'assistant',
    content: text,
    refusal: null,
    ...extra,
    ...(calls.length > 0 && { tool_calls }),
  };
  const finish_reason = cutShort ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop';
  const usage = { prompt_tokens: 1000, completion_tokens: 0, total_tokens: 1000 };
  return {
    object: 'chat.completion',
    model: 'small',
    choices: [{ index: 0, message, finish_reason: reason === undefined ? finish_reason : reason }],
    usage,
  };
}

function anthropicAnswer({ text, calls = [], cutShort, reason }: Turn, turn: number) {
  const uses = calls.map(([name, input], index) => ({
    type: 'tool_use',
    id: `call_${turn}_${index}`,
    name,
    input,
  }));
  return {
    type: 'message',
    role: 'assistant',
    model: 'small',
    content: [...(text === undefined ? [] : [{ type: 'text', text }]), ...uses],
    stop_reason:
      reason !== undefined ? reason : cutShort ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn',
    usage: { input_tokens: 1000, output_tokens: 0 },
  };
}

/** Both vendors' APIs, answering from a script at $0.01 a turn, and a tool that echoes and counts its calls. */
export function useOutsideWorld() {
  const world = { script: [] as Turn[], prompts: [] as any[], calls: [] as string[] };
  const server = useRecordingServer(({ method, url, json = {} }, response) => {
    if (!url.startsWith('/v1/')) {
      world.calls.push(`${method} ${url}`);
      if (json.hangUp) return response.destroy();
      return url.includes('missing')
        ? sendJson(response, { error: 'no such order' }, 404)
        : sendJson(response, { got: json });
    }
    const turn = world.script[world.prompts.push(json) - 1];
    if (turn?.body) return sendJson(response, turn.body, 200, turn.headers);
    if (!turn || turn.status)
      return sendJson(response, { error: { message: 'Not now.' } }, turn?.status ?? 400, turn?.headers);
    sendJson(response, (url === '/v1/messages' ? anthropicAnswer : openAiAnswer)(turn, world.prompts.length));
  });
  beforeEach(() => void Object.assign(world, { script: [], prompts: [], calls: [] }));

  const pricing = { small: { inputUsdPerMillion: 10, outputUsdPerMillion: 10 } };
  const project = () => ({
    providers: {
      mock: { type: 'mock' },
      openai: { type: 'openai', baseUrl: `${server.url}/v1`, pricing },
      anthropic: { type: 'anthropic', baseUrl: server.url, pricing },
    },
    tools: { shop: shopAt(server.url) },
  });
  return Object.assign(world, { project });
}

export const REFUND = { id: 'refund', uses: 'tool.shop.refund', with: { amount: 5 } };
export const NOTE = { id: 'note', uses: 'tool.shop.note' };

/** Applies a project whose workflow `flow` has these steps. A step may hold the agent that it runs as `code`. */
export const definer =
  (usual: Client, world: ReturnType<typeof useOutsideWorld>) =>
  (steps: any[], workflow: object = {}, specs: ProjectSpecs = {}, server: Client = usual) => {
    const coded = steps.filter(({ code }) => code).map(({ code, spec = {} }) => [code.name, spec]);
    const flow = {
      steps: steps.map(({ code, spec, ...step }) => (code ? { ...step, agent: code.name } : step)),
      output: { value: `\${steps.${steps.at(-1).id}.output}` },
      ...workflow,
    };
    const agents = { ...Object.fromEntries(coded), ...specs.agents };
    return applyProject(server, projectOf({ ...world.project(), ...specs, agents, workflows: { flow } }));
  };
