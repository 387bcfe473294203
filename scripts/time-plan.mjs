// Times snapshotPlan through the API, for projects of three sizes. Run `npm run build` first.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { withDevServer } from '../dist/src/server/index.js';

const ROUNDS = 7;

const resource = (kind, name, spec) =>
  stringify({ apiVersion: 'agentic.dev/v0', kind, metadata: { name }, spec });

/** Agents, tools, policies and workflows in equal numbers. Each agent has a schema of its own. */
function projectOf(resources, maxTotalCostUsd) {
  const documents = [resource('Project', 'timed', { providers: { models: { mock: { type: 'mock' } } } })];
  for (let n = 0; n < resources / 4; n++) {
    const name = `r${n}`;
    const http = { baseUrl: `https://example.com/${name}`, headers: { Authorization: 'Bearer env:TOKEN' } };
    documents.push(
      resource('Agent', name, {
        model: 'mock/m',
        policy: name,
        tools: [name],
        input: { schema: { required: [name] } },
      }),
      resource('Tool', name, { type: 'http', http, operations: { 'get.items': {}, 'post.items': {} } }),
      resource('Policy', name, { execution: { maxTotalCostUsd }, approvals: { requiredFor: [name] } }),
      resource('Workflow', name, { steps: [{ id: 'only', agent: name }] }),
    );
  }
  return [{ path: 'project.yaml', content: documents.join('---\n') }];
}

async function send({ url, adminKey }, mutation, files) {
  const began = performance.now();
  const response = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers: { authorization: `Bearer ${adminKey}`, 'content-type': 'application/json' },
    body: JSON.stringify({
      query: `mutation ($input: SnapshotInput!) { ${mutation}(input: $input) { digest risks { message } } }`,
      variables: { input: { files, acceptRisks: true } },
    }),
  });
  const answer = await response.json();
  if (!answer.data?.[mutation].digest) throw new Error(`${mutation} failed: ${JSON.stringify(answer)}`);
  return performance.now() - began;
}

const folder = await mkdtemp(join(tmpdir(), 'pawl-plan-'));
try {
  await withDevServer(folder, 0, async (server) => {
    for (const resources of [10_000, 1000, 100]) {
      await send(server, 'snapshotApply', projectOf(resources, 1));
      const changed = projectOf(resources, 2);
      const times = [];
      while (times.length < ROUNDS) times.push(await send(server, 'snapshotPlan', changed));
      console.log(`${resources} resources: ${Math.round(times.sort((a, b) => a - b)[ROUNDS >> 1])} ms`);
    }
  });
} finally {
  await rm(folder, { recursive: true, force: true });
}
