import { stringify } from 'yaml';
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
