import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import type { Caller } from '../../access/index.js';
import { isRecord, withAbort } from '../../platform/index.js';
import { RunnablesService, RunsService, RunStatus, type Run, type Runnable } from '../../runs/index.js';
import { toPublicError } from '../public-error.js';
import { RunViews, type RunView } from '../runs/run-views.js';

/** Clients give up after a minute, and would then know nothing of the run that they have started. */
const PATIENCE_MS = 45_000;
// No agent's name begins with an underscore, so neither of these can be taken for one.
const WORKFLOW_PREFIX = '_workflow_';
const GET_RUN: Tool = {
  name: '_get_run',
  description: 'Gives the result of a run that had not ended when its tool answered.',
  inputSchema: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
  annotations: { readOnlyHint: true },
};

/** Who is asking, and for how long. */
export interface ToolUser {
  caller: Caller;
  environment?: string;
  gone: AbortSignal;
}

export interface ToolCall {
  name: string;
  arguments?: Record<string, unknown>;
  _meta?: Record<string, unknown>;
}

/** The agents and workflows that a key may run, as MCP's tools. */
@Injectable()
export class RunTools {
  constructor(
    private readonly runnables: RunnablesService,
    private readonly runs: RunsService,
    private readonly views: RunViews,
  ) {}

  async list({ caller, environment }: ToolUser): Promise<Tool[]> {
    return [...(await this.runnables.list(caller, environment)).map(toolOf), GET_RUN];
  }

  /** A refusal is a result too, so that a model can read it and mend its call. */
  async call(user: ToolUser, call: ToolCall): Promise<CallToolResult> {
    try {
      const run = await this.atRest(user, await this.runOf(user, call));
      return resultOf(await this.views.of(user.caller, run));
    } catch (error) {
      const { code, message } = toPublicError(error);
      return { isError: true, content: [{ type: 'text', text: `${code}: ${message}` }] };
    }
  }

  private runOf(
    { caller, environment }: ToolUser,
    { name, arguments: params, _meta = {} }: ToolCall,
  ): Promise<Run> {
    if (name === GET_RUN.name) return this.runs.get(caller, typeof params?.id === 'string' ? params.id : '');
    const target = name.startsWith(WORKFLOW_PREFIX)
      ? { workflow: name.slice(WORKFLOW_PREFIX.length) }
      : { agent: name };
    // The dispatch refuses these unless they are text.
    const options = {
      session: _meta['pawl/session'],
      idempotencyKey: _meta['pawl/idempotencyKey'],
    } as object;
    return this.runs.dispatch(caller, { ...options, ...target, environment, params });
  }

  private atRest({ caller, gone }: ToolUser, { id }: Run): Promise<Run> {
    return withAbort(gone, async (waiting) => {
      const timer = setTimeout(() => waiting.abort(), PATIENCE_MS);
      try {
        return await this.runs.wait(caller, id, waiting.signal);
      } catch (error) {
        if (!waiting.signal.aborted) throw error;
        return await this.runs.get(caller, id);
      } finally {
        clearTimeout(timer);
      }
    });
  }
}

function toolOf({ target: { agent, workflow }, description, schema }: Runnable): Tool {
  return {
    name: agent ?? WORKFLOW_PREFIX + workflow,
    title: agent ?? workflow,
    description: description ?? `Runs the ${agent ? `agent ${agent}` : `workflow ${workflow}`}.`,
    inputSchema: { ...schema, type: 'object' },
  };
}

function resultOf({ id, status, output, error, waits }: RunView): CallToolResult {
  const saying = (text: string): CallToolResult => ({
    content: [{ type: 'text', text }],
    _meta: { 'pawl/runId': id, 'pawl/status': status },
  });
  if (status === RunStatus.SUCCEEDED) {
    const text = typeof output === 'string' ? output : JSON.stringify(output);
    return { ...saying(text), ...(isRecord(output) && { structuredContent: output }) };
  }
  if (status === RunStatus.FAILED || status === RunStatus.CANCELLED)
    return { ...saying(error ? `${error.code}: ${error.message}` : 'The run was cancelled.'), isError: true };
  const why = waits.length > 0 ? ` It waits for: ${JSON.stringify(waits)}.` : '';
  return saying(
    `The run has started, and has not ended yet.${why} Do not start it again. For its result, call ${GET_RUN.name} with the id ${id}.`,
  );
}
