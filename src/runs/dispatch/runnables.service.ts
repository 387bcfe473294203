import { Injectable } from '@nestjs/common';
import { authorize, mayRun, Scope, type Caller } from '../../access/index.js';
import { AgentsService } from '../../agents/index.js';
import { isRecord, type JsonObject } from '../../platform/index.js';
import { hostedAgentOf, type SchemaRef } from '../../projects/index.js';
import { SnapshotsService } from '../../snapshots/index.js';
import { jsonSchemaOf, type ParamsSchema } from '../../versions/index.js';

export interface Runnable {
  target: { agent: string; workflow?: undefined } | { workflow: string; agent?: undefined };
  description?: string;
  /** The JSON Schema of its params. */
  schema: JsonObject;
}

/** Tells a caller what it may start, and with which params. */
@Injectable()
export class RunnablesService {
  constructor(
    private readonly agents: AgentsService,
    private readonly snapshots: SnapshotsService,
  ) {}

  async list(caller: Caller, given?: string | null): Promise<Runnable[]> {
    const environment = authorize(caller, Scope.RUN, given);
    const pinned = await this.snapshots.current(environment);
    const inputOf = (spec: { input?: { schema?: SchemaRef } } | null): JsonObject => {
      const schema = pinned?.validator.document(spec?.input?.schema);
      return { ...(isRecord(schema) && schema), type: 'object' };
    };
    const agents = (await this.agents.serving(environment)).map(({ name, paramsSchema }): Runnable => {
      const spec = pinned && hostedAgentOf(pinned.graph, name);
      const fields = paramsSchema as ParamsSchema;
      const schema = fields ? jsonSchemaOf(fields) : inputOf(spec);
      return { target: { agent: name }, description: spec?.description, schema };
    });
    const workflows = Object.entries(pinned?.graph.workflows ?? {}).map(([workflow, spec]): Runnable => ({
      target: { workflow },
      description: spec.description,
      schema: inputOf(spec),
    }));
    return [...agents, ...workflows].filter(({ target }) => mayRun(caller, target));
  }
}
