import type { Json, JsonObject } from '../../platform/pure.js';
import type { AuthOf } from './auth.js';

/** Things by name. A graph's tables have no prototype, so any name that a caller sends is safe to look up. */
export type Table<T> = Record<string, T>;

export function tableOf<T>(entries: Iterable<readonly [string, T]>): Table<T> {
  return Object.assign(Object.create(null) as Table<T>, Object.fromEntries(entries));
}

/** A project as one environment gets it: defaults filled, overlay applied, and every set sorted. */
export interface ProjectGraph {
  name: string;
  /** By the namespace that a model's name starts with. */
  providers: Table<Provider>;
  agents: Table<AgentSpec>;
  tools: Table<Tool>;
  policies: Table<Policy>;
  workflows: Table<Workflow>;
}

/** Text in which `env:NAME` stands for a secret, or text that its author vouches for, sent as it is. */
export type Template = string | { literal: string };

/** The path of a schema file from the project's root, or the schema itself. `false` is a schema. */
export type SchemaRef = string | boolean | JsonObject;

export interface Pricing {
  inputUsdPerMillion: number;
  outputUsdPerMillion: number;
  cachedInputUsdPerMillion?: number;
  cacheWriteUsdPerMillion?: number;
  cacheWrite1hUsdPerMillion?: number;
  audioInputUsdPerMillion?: number;
  audioOutputUsdPerMillion?: number;
  /** How many times as much a call costs in a priority or fast tier. */
  fastMultiplier?: number;
  usdPerImage?: number;
  /** Of audio that is transcribed. */
  usdPerMinute?: number;
  /** Of text that is spoken. */
  usdPerMillionCharacters?: number;
}

export const PROVIDER_TYPES = ['openai', 'anthropic', 'gemini', 'azure'] as const;

/** What a model request can have its vendor do, where Pawl cannot check it. An Agent grants each by name. */
export const VENDOR_TOOLS = [
  'web_search',
  'web_fetch',
  'code_execution',
  'file_search',
  'image_generation',
  'tool_search',
  'links',
] as const;
export type VendorTool = (typeof VENDOR_TOOLS)[number];

export const LOOP_APIS = ['chat', 'responses'] as const;
export const REASONING_EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;

export interface RemoteProvider {
  type: (typeof PROVIDER_TYPES)[number];
  /** As the vendor's SDK takes it: with `/v1` for OpenAI, and with no version for the others. */
  baseUrl: Template;
  /** A second URL under which agents reach it. */
  alias?: string;
  /** `env:NAME` and nothing else, or a literal. */
  apiKeyFrom?: Template;
  headers?: Table<Template>;
  /** Those of an agent's headers that pass besides the usual ones, in lower case. */
  passHeaders?: string[];
  /** By model id. */
  pricing: Table<Pricing>;
  usdPerUse?: Partial<Record<VendorTool, number>>;
}

export type Provider = RemoteProvider | { type: 'mock' };

export interface AgentSpec {
  description?: string;
  /** `<namespace>/<id>`. A model loop always has one. */
  model?: string;
  models: string[];
  vendorTools?: VendorTool[];
  policy?: string;
  /** Grants: `tool.<name>.<operation>`, or a tool's bare name. */
  tools: string[];
  /** The hosted agents that its code may start. Absent when there are none. */
  agents?: string[];
  input?: { schema: SchemaRef };
  output?: { schema: SchemaRef };
  /** With them it is a model loop. Without them it is the grant of the hosted agent of its name. */
  instructions?: string;
  /** The variables that its code starts with. Absent when there are none. */
  env?: Record<string, string>;
  /** Which of OpenAI's two APIs a model loop speaks. */
  api?: (typeof LOOP_APIS)[number];
  reasoningEffort?: (typeof REASONING_EFFORTS)[number];
  constraints: {
    timeoutSeconds?: number;
    memoryMib?: number;
    /** A model loop always has it. */
    maxIterations?: number;
    requireStructuredOutput: boolean;
  };
}

export interface Safety {
  trusted: boolean;
  sideEffects: boolean;
  requiresApproval: boolean;
}

export const HTTP_METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;
export type HttpMethod = (typeof HTTP_METHODS)[number];

export const BODY_FORMATS = ['form', 'json'] as const;
export type BodyFormat = (typeof BODY_FORMATS)[number];

/** An operation as it was declared. `operationOf` gives what holds for a call. */
export interface OperationSpec {
  description?: string;
  effects: string[];
  schema?: SchemaRef;
  method?: HttpMethod;
  path?: string;
  body?: BodyFormat;
  /** The SQL of a postgres tool's operation, with `:name` for each argument. */
  statement?: string;
  idempotent?: boolean;
  safety: Partial<Safety>;
}

export interface PostgresSettings {
  /** Such as `postgres://reader@db.example.com/shop`. It holds no secret, so a plan shows where calls go. */
  url: string;
  password?: Template;
  /** The certificates to trust, in PEM, in place of the usual authorities. */
  ca?: string;
}

export type HttpAuth = AuthOf<Template>;

export interface HttpEndpoint {
  baseUrl: Template;
  /** A second URL under which agents reach it. */
  alias?: string;
  headers: Table<Template>;
  auth?: HttpAuth;
  /** Those of an agent's headers that pass besides the usual ones, in lower case. */
  passHeaders?: string[];
}

export type Transport =
  | { type: 'http'; http: HttpEndpoint }
  | { type: 'web'; web: { hosts: string[] } }
  | { type: 'mcp'; mcp: { transport: 'http'; url: Template; headers: Table<Template> } }
  | { type: 'postgres'; postgres: PostgresSettings }
  | { type: 'mock' };

export type Tool = Transport & {
  safety: Partial<Safety>;
  retry: { maxAttempts: number; backoff: 'fixed' | 'exponential' };
  /** Absent for an open tool. Empty for a closed one with nothing to call. A web tool always has it. */
  operations?: Table<OperationSpec>;
};

export const DECISIONS = ['approve', 'edit', 'reject'] as const;
export type AllowedDecision = (typeof DECISIONS)[number];

export interface Policy {
  execution: { maxWallClockSeconds?: number; maxTotalCostUsd?: number; requireStructuredOutput: boolean };
  /** `requiredFor` is written like grants. */
  approvals: {
    requiredFor: string[];
    requireAllTools: boolean;
    /** Whoever started a run may not decide its approvals. Absent when it is off. */
    requireSecondKey?: true;
    timeoutSeconds?: number;
  };
  /** When present, each effect of a call must be covered by one of the two. */
  effects?: { permit: string[]; permitWithApproval: string[] };
  hitl: {
    descriptionPrefix?: string;
    /** By a tool's name, or by `tool.<name>.<operation>`, which goes before it. */
    interruptOn: Table<{ description?: string; allowedDecisions: AllowedDecision[] }>;
  };
}

export type Step = { id: string; with: JsonObject } & (
  { uses: string; agent?: undefined } | { agent: string; uses?: undefined }
);

export interface Workflow {
  description?: string;
  policy?: string;
  input?: { schema: SchemaRef };
  steps: Step[];
  output?: { value: Json };
}

/** Whether the agent is a model loop that workflows run. Such an agent grants nothing to code. */
export function isModelLoop(agent: AgentSpec): agent is AgentSpec & { instructions: string; model: string } {
  return agent.instructions !== undefined;
}

/** What the hosted agent of this name may do. Null means nothing. */
export function hostedAgentOf(graph: ProjectGraph, name: string): AgentSpec | null {
  const agent = graph.agents[name];
  return agent && agent.instructions === undefined ? agent : null;
}

export function policyOf(graph: ProjectGraph, { policy }: { policy?: string }): Policy | null {
  return policy === undefined ? null : (graph.policies[policy] ?? null);
}
