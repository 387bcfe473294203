import { z } from 'zod';
import { closedObject } from '../../platform/pure.js';
import {
  BODY_FORMATS,
  DECISIONS,
  HTTP_METHODS,
  LOOP_APIS,
  REASONING_EFFORTS,
  VENDOR_TOOLS,
} from '../graph/graph.js';
import { auth } from './auth-fields.js';
import * as field from './fields.js';
import { listOf, section, tableBy, unused } from './fields.js';
import { providerOverride, toolOverride } from './overlay-urls.js';
import { postgres, statement } from './postgres-fields.js';
import { provider } from './provider-spec.js';
import { variables } from './variables.js';

const usd = z.number().min(0);
const flag = z.boolean().optional();
const description = z.string().optional();
const effects = listOf(field.effect, field.MAX_PATTERNS);
const withSchema = closedObject({ schema: field.schemaRef }).optional();

const Project = section({
  imports: listOf(field.text),
  defaults: section({
    model: field.model.optional(),
    policy: field.name.optional(),
    runtime: z.literal('local').optional(),
  }),
  providers: section({ models: tableBy(field.part, provider) }),
});

const constraints = section({
  timeoutSeconds: field.seconds.optional(),
  memoryMib: z.int().min(64).optional(),
  maxIterations: z.int().min(0).max(10_000).optional(),
  requireStructuredOutput: flag,
});

const Agent = section({
  description,
  model: field.model.optional(),
  models: listOf(field.model),
  vendorTools: z.array(z.enum(VENDOR_TOOLS)).optional(),
  policy: field.name.optional(),
  tools: listOf(field.grant),
  agents: listOf(field.name),
  input: withSchema,
  output: withSchema,
  instructions: field.text.optional(),
  env: variables,
  api: z.enum(LOOP_APIS).optional(),
  reasoningEffort: z.enum(REASONING_EFFORTS).optional(),
  constraints,
});

const safety = section({ trusted: flag, sideEffects: flag, requiresApproval: flag });
const retry = section({
  maxAttempts: z.int().min(1).max(10).default(1),
  backoff: z.enum(['fixed', 'exponential']).default('exponential'),
});
const operation = {
  description,
  effects,
  schema: field.schemaRef.optional(),
  idempotent: flag,
  safety,
};
const routed = section({
  ...operation,
  method: z.string().toUpperCase().pipe(z.enum(HTTP_METHODS)).optional(),
  path: field.routePath.optional(),
  body: z.enum(BODY_FORMATS).optional(),
});
const unrouted = section({
  ...operation,
  method: unused('outside an http tool'),
  path: unused('outside an http tool'),
  body: unused('outside an http tool'),
});

/** Left empty, it could mean open or closed, and the two are opposites. */
function operationsOf<T>(
  name: z.ZodType<string, string>,
  spec: z.ZodType<T>,
): z.ZodOptional<z.ZodType<Record<string, T>>> {
  return z
    .unknown()
    .refine(
      (value): boolean => value !== null,
      'Write {} for a tool with nothing to call, or remove the key for an open one.',
    )
    .pipe(tableBy(name, spec))
    .optional();
}

const Tool = z.discriminatedUnion('type', [
  closedObject({
    type: z.literal('http'),
    http: closedObject({
      baseUrl: field.url,
      alias: field.alias.optional(),
      headers: field.headers,
      auth: auth.optional(),
      passHeaders: field.passHeaders.optional(),
    }),
    operations: operationsOf(field.operationName, routed),
    safety,
    retry,
  }),
  closedObject({
    type: z.literal('web'),
    web: closedObject({ hosts: z.array(field.hostPattern).max(field.MAX_PATTERNS) }),
    operations: operationsOf(
      z.string().regex(/^get$/, 'The one operation of a web tool is "get".'),
      unrouted,
    ),
    safety,
    retry,
  }),
  closedObject({
    type: z.literal('mcp'),
    mcp: closedObject({
      transport: z.literal('http').default('http'),
      url: field.url,
      headers: field.headers,
    }),
    operations: operationsOf(field.operationName, unrouted),
    safety,
    retry,
  }),
  closedObject({
    type: z.literal('postgres'),
    postgres,
    // It is never open: an agent chooses among statements, and writes none.
    operations: tableBy(field.operationName, closedObject({ ...operation, statement })),
    safety,
    retry,
  }),
  closedObject({
    type: z.literal('mock'),
    operations: operationsOf(field.operationName, unrouted),
    safety,
    retry: unused('for a mock tool, which never fails'),
  }),
]);

const execution = section({
  maxWallClockSeconds: field.seconds.optional(),
  maxTotalCostUsd: usd.optional(),
  requireStructuredOutput: flag,
});
const approvals = section({
  requiredFor: listOf(field.grant),
  requireAllTools: flag,
  requireSecondKey: flag,
  timeoutSeconds: field.seconds.optional(),
});
const interrupt = z.preprocess(
  (value) => (value === true ? {} : value),
  section({
    description,
    allowedDecisions: z.array(z.enum(DECISIONS)).min(1).default(['approve', 'reject']),
  }),
);

const Policy = section({
  execution,
  approvals,
  effects: section({ permit: effects, permitWithApproval: effects }).optional(),
  hitl: section({ descriptionPrefix: description, interruptOn: tableBy(field.grant, interrupt) }),
});

const step = closedObject({
  id: field.part,
  uses: field.call.optional(),
  agent: field.name.optional(),
  with: z.preprocess((value) => value ?? {}, field.jsonObject),
}).refine(
  ({ uses, agent }) => (uses === undefined) !== (agent === undefined),
  'A step has either "uses" or "agent".',
);

const Workflow = closedObject({
  description,
  policy: field.name.optional(),
  input: withSchema,
  steps: z
    .array(step)
    .min(1, 'A workflow needs a step.')
    .max(1000, 'A workflow has 1,000 steps at most. Loop in a code agent.'),
  output: closedObject({ value: field.json }).optional(),
});

const Environment = section({
  overrides: section({
    agents: tableBy(field.name, section({ model: field.model.optional(), env: variables, constraints })),
    policies: tableBy(field.name, section({ execution, approvals })),
    tools: tableBy(field.part, toolOverride),
    providers: section({ models: tableBy(field.part, providerOverride) }),
  }),
});

/** What the `spec` of each kind may hold. */
export const SPECS = { Project, Agent, Tool, Policy, Workflow, Environment };

export type Specs = { [K in keyof typeof SPECS]: z.output<(typeof SPECS)[K]> };
