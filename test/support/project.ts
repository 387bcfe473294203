import { stringify } from 'yaml';
import { DomainError, type Fault } from '../../src/platform/errors.js';
import { succeeded, type Client } from './client.js';
import { uploadsOf, type Files } from './folders.js';

type Specs = Record<string, object>;

export interface ProjectSpecs {
  /** What goes under `providers.models`. Default: one named `mock`. */
  providers?: Specs;
  defaults?: object;
  agents?: Specs;
  tools?: Specs;
  policies?: Specs;
  workflows?: Specs;
  environments?: Specs;
}

export const PLAN =
  'digest previousDigest warnings risks { severity category message resource path before after }';

export const resource = (kind: string, name: string, spec: unknown) => ({
  apiVersion: 'agentic.dev/v0',
  kind,
  metadata: { name },
  spec,
});

/** The three lines of a resource that come before its `spec`. */
export const headOf = (kind: string, name: string) =>
  `apiVersion: agentic.dev/v0\nkind: ${kind}\nmetadata: { name: ${name} }\n`;

/** The resources that these specs describe, with the Project first. */
export function resourcesOf({ providers = { mock: { type: 'mock' } }, defaults, ...specs }: ProjectSpecs) {
  const all = (kind: string, byName: Specs = {}) =>
    Object.entries(byName).map(([name, spec]) => resource(kind, name, spec));
  return [
    resource('Project', 'test', { defaults, providers: { models: providers } }),
    ...all('Agent', specs.agents),
    ...all('Tool', specs.tools),
    ...all('Policy', specs.policies),
    ...all('Workflow', specs.workflows),
    ...all('Environment', specs.environments),
  ];
}

export const yamlOf = (resources: unknown[]) => resources.map((each) => stringify(each)).join('---\n');

/** A project in one file, next to any others, such as schemas. */
export function projectOf(specs: ProjectSpecs, others: Files = {}): Files {
  return { 'project.yaml': yamlOf(resourcesOf(specs)), ...others };
}

/** The faults that some work is refused with, or none. */
export function faultsOf(work: () => unknown): readonly Fault[] {
  try {
    work();
    return [];
  } catch (error) {
    if (!(error instanceof DomainError)) throw error;
    return error.faults;
  }
}

/** The payload of `snapshotPlan` or `snapshotApply`, with its `userErrors`. */
export function sendProject(
  client: Client,
  mutation: 'snapshotPlan' | 'snapshotApply',
  files: Files,
  input: object = {},
) {
  return client.mutate(mutation, { files: uploadsOf(files), ...input }, PLAN, 'SnapshotInput');
}

/** Applies a project whatever its risks. It has to succeed. */
export async function applyProject(client: Client, files: Files, input: object = {}) {
  return succeeded(await sendProject(client, 'snapshotApply', files, { acceptRisks: true, ...input }));
}

export function setSecret(client: Client, name: string, value: string, input: object = {}) {
  return client.must('secretSet', { name, value, ...input });
}

/** A project that uses every field. */
export const EVERY_FIELD = {
  providers: {
    mock: { type: 'mock' },
    ai: {
      type: 'openai',
      apiKeyFrom: 'env:AI_KEY',
      baseUrl: 'https://ai.example.com/v1',
      pricing: { small: { inputUsdPerMillion: 1, outputUsdPerMillion: 4, cachedInputUsdPerMillion: 0.5 } },
    },
  },
  agents: {
    coder: {
      description: 'Hosted.',
      model: 'ai/small',
      models: ['mock/embed'],
      policy: 'main',
      tools: ['tool.shop.refund', 'docs'],
      input: { schema: 'order.json' },
      output: { schema: { type: 'object' } },
      constraints: { timeoutSeconds: 60, requireStructuredOutput: true },
    },
    writer: { model: 'mock/m', instructions: 'Read.\nAnswer.\n', constraints: { maxIterations: 4 } },
  },
  tools: {
    shop: {
      type: 'http',
      http: { baseUrl: 'https://shop.example.com/api', headers: { Authorization: 'Bearer env:SHOP' } },
      safety: { trusted: false },
      retry: { maxAttempts: 3, backoff: 'fixed' },
      operations: {
        refund: {
          description: 'Pays back.',
          method: 'POST',
          path: '/orders/{id}/refund',
          effects: ['money.send'],
          schema: 'order.json',
          idempotent: false,
          safety: { sideEffects: true, requiresApproval: true },
        },
      },
    },
    docs: { type: 'web', web: { hosts: ['*.example.com'] } },
    crm: { type: 'mcp', mcp: { url: 'https://crm.example.com/mcp', headers: { 'X-Team': 'a' } } },
    shut: { type: 'mock', operations: {} },
  },
  policies: {
    main: {
      execution: { maxWallClockSeconds: 300, maxTotalCostUsd: 5, requireStructuredOutput: true },
      approvals: { requiredFor: ['tool.shop.refund'], requireAllTools: true, timeoutSeconds: 600 },
      effects: { permit: ['docs.read'], permitWithApproval: ['money'] },
      hitl: {
        descriptionPrefix: 'Look',
        interruptOn: { shop: { description: 'A refund', allowedDecisions: ['approve', 'reject'] } },
      },
    },
  },
  workflows: {
    flow: {
      description: 'Two steps.',
      policy: 'main',
      input: { schema: true },
      steps: [
        { id: 'write', agent: 'writer', with: { topic: '${input.topic}' } },
        { id: 'pay', uses: 'tool.shop.refund', with: { id: 1 } },
      ],
      output: { value: { text: '${steps.write.output}' } },
    },
  },
} satisfies ProjectSpecs;

export const ORDER_SCHEMA = { type: 'object', required: ['id'], properties: { id: { type: 'integer' } } };
