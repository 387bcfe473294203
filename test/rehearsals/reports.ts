import type { AgentClient, Client } from '../support/client.js';

const SIDE = '{ output error { code message } calls { uses arguments } costUsd durationMs }';
export const REPORT = `rehearsal { id verdict runCount spentUsd cases { verdict pinned mended
  details { runId reason log denials { uses code } recorded ${SIDE} rehearsed ${SIDE} } } }`;
export const reportOf = async (agent: AgentClient) =>
  (await agent.read(`latestVersion { ${REPORT} }`)).latestVersion.rehearsal;
export const rehearse = (client: Client, agent: AgentClient, versionNumber: number, more = {}) =>
  client.mutate('agentRehearse', { agent: agent.name, versionNumber, ...more }, REPORT);

export const warningsOf = async (agent: AgentClient) =>
  (await agent.read('latestVersion { warnings { code } }')).latestVersion.warnings
    .map(({ code }: any) => code)
    .filter((code: string) => code.startsWith('REHEARSAL'));

/** Stages the files, and gives what came of the newest run. */
export async function stage(agent: AgentClient, files: Record<string, string>) {
  const { userErrors } = await agent.deploy(files, { activate: false });
  const [{ details, ...found }] = (await reportOf(agent)).cases;
  return { ...found, ...details, refused: userErrors.map(({ code }: any) => code) };
}
