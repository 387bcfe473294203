import { readAgent } from '../agents/agents.js';
import { versionNumber } from '../arguments.js';
import { graphql } from '../graphql.js';
import { Session, type Program } from '../session.js';
import { color, plain } from '../terminal.js';
import { onAgent } from './on-agent.js';

const DIFF = graphql(`query Diff($environment: String, $name: String!, $from: Int!, $to: Int!) {
  agent(environment: $environment, name: $name) { diff(from: $from, to: $to) {
    files { path change binary executable patch } packages { name change before after } params { name change before after } } } }`);

export function addDiffCommand(program: Program): void {
  onAgent(program, 'diff', 'compare the files, packages and PARAMS of two versions', 'pawl diff triage v4 v5')
    .argument('<from>', 'a version', versionNumber)
    .argument('<to>', 'another version', versionNumber)
    .action((agent, from, to) => showDiff(new Session(program.opts()), agent, from, to));
}

async function showDiff(session: Session, name: string, from: number, to: number): Promise<void> {
  const { diff } = await readAgent(session, DIFF, { name, from, to });
  const section = <T>(
    title: string,
    items: { name: string; before: T | null; after: T | null }[],
    show: (side: T, name: string) => string,
  ): string[] => [
    ...(items.length > 0 ? [`@@ ${title} @@`] : []),
    ...items.flatMap(({ name, before, after }) => [
      ...(before ? [`-${show(before, name)}`] : []),
      ...(after ? [`+${show(after, name)}`] : []),
    ]),
  ];
  const lines = [
    ...diff.files.flatMap(({ path, change, patch, executable }) => [
      patch?.replace(/\n$/, '') ?? `${path} is ${change.toLowerCase()}.`,
      ...(executable === null ? [] : [`${path} is ${executable ? 'now' : 'no longer'} executable.`]),
    ]),
    ...section('Packages', diff.packages, (version, name) => `${name} ${version}`),
    ...section('PARAMS', diff.params, (field) => JSON.stringify(field)),
  ];
  const text = plain(lines.join('\n')).replace(/^[-+@].*/gm, (line) =>
    (line.startsWith('+') ? color.green : line.startsWith('-') ? color.red : color.cyan)(line),
  );
  session.answer(diff, text || `v${from} and v${to} are the same.`);
}
