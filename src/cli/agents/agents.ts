import { examples, runtime } from '../arguments.js';
import { CliError } from '../cli-error.js';
import { graphql, type Operation, type ResultOf } from '../graphql.js';
import { confirm, readText } from '../input.js';
import { Session, type Program } from '../session.js';
import { color, details, during, timeOf } from '../terminal.js';

const AGENT = graphql(`fragment Agent on Agent { name runtime createdAt activeVersion { number } }`);
const AGENTS = graphql(
  `query Agents($environment: String, $archived: Boolean, $first: Int, $after: String) {
    agents(environment: $environment, archived: $archived, first: $first, after: $after) {
      nodes { ...Agent } pageInfo { hasNextPage endCursor } } }`,
  [AGENT],
);
const WHOLE_AGENT = graphql(
  `query WholeAgent($environment: String, $name: String!) {
    agent(environment: $environment, name: $name) { ...Agent paramsSchema
      activeVersion { packages { name version } } versions(first: 1) { nodes { number status } } } }`,
  [AGENT],
);
export const CREATE_AGENT = graphql(
  `mutation AgentCreate($input: AgentCreateInput!) { agentCreate(input: $input) {
    agent { ...Agent } userErrors { code message field stage file line } } }`,
  [AGENT],
);
const DELETE = graphql(`mutation AgentDelete($input: AgentDeleteInput!) { agentDelete(input: $input) {
  userErrors { code message field stage file line } } }`);
const SAVE = graphql(`mutation AgentSave($input: AgentSaveInput!) { agentSave(input: $input) {
  version { number status } userErrors { code message field stage file line } } }`);

const serving = ({ activeVersion }: ResultOf<typeof AGENT>): string | null =>
  activeVersion && `v${activeVersion.number}`;

/** Reads an agent that has to exist. */
export async function readAgent<Agent, Variables extends { name: string }>(
  session: Session,
  query: Operation<{ agent: Agent | null }, Variables>,
  variables: NoInfer<Variables>,
): Promise<Agent> {
  const agent = await session.query(query, variables);
  if (agent) return agent;
  throw CliError.of('AGENT_NOT_FOUND', `There is no agent "${variables.name}" in this environment.`);
}

export function addAgentCommands(program: Program): void {
  const agents = program.command('agents').description('list, show, create and delete agents');

  agents
    .command('list', { isDefault: true })
    .description("list the environment's agents")
    .option('--archived', 'list the archived ones instead')
    .addHelpText('after', examples('pawl agents list -e production'))
    .action(async ({ archived }) => {
      const session = new Session(program.opts());
      session.list(
        await session.all(AGENTS, { archived }),
        {
          AGENT: ({ name }) => name,
          RUNTIME: ({ runtime }) => runtime.toLowerCase(),
          SERVING: serving,
          CREATED: ({ createdAt }) => timeOf(createdAt),
        },
        'There is no agent yet. Start one with `pawl init`.',
      );
    });

  agents
    .command('show')
    .description('show what an agent is serving, its params and its packages')
    .argument('<agent>')
    .addHelpText('after', examples('pawl agents show triage'))
    .action(async (name) => {
      const session = new Session(program.opts());
      const agent = await readAgent(session, WHOLE_AGENT, { name });
      session.answer(agent, describe(agent));
    });

  agents
    .command('create')
    .description('create an agent with no code yet (a first deploy does this too)')
    .argument('<agent>')
    .argument('<runtime>', 'python or typescript', runtime)
    .addHelpText('after', examples('pawl agents create triage python'))
    .action(async (name, runtime) => {
      const session = new Session(program.opts());
      const input = { environment: session.environment, name, runtime };
      const { agent } = await session.api.mutate(CREATE_AGENT, input);
      session.answer(agent, `Created ${agent.name}.`);
    });

  agents
    .command('delete')
    .description('delete an archived agent with its versions and runs, which frees its name')
    .argument('<agent>')
    .option('-m, --reason <text>', 'why, for the change log')
    .option('-y, --yes', 'do not ask')
    .addHelpText('after', examples('pawl agents delete triage --yes'))
    .action(async (agent, { reason, yes }) => {
      const session = new Session(program.opts());
      if (!yes) await confirm(`Delete ${agent} for good, with its versions, its runs and their journals?`);
      await during(`Deleting ${agent}`, () =>
        session.api.mutate(DELETE, { environment: session.environment, agent, reason }),
      );
      session.answer({ agent }, `Deleted ${agent}. Its name is free.`);
    });

  agents
    .command('save')
    .description("replace an agent's entrypoint alone, which also works with the flag off")
    .argument('<agent>')
    .argument('<file>', 'the code, or - for stdin')
    .option('-m, --note <text>', 'a few words on what changed')
    .addHelpText('after', examples('pawl agents save triage agent.py'))
    .action(async (agent, file, { note }) => {
      const session = new Session(program.opts());
      const input = { environment: session.environment, agent, note, code: await readText(file) };
      const { version } = await during(`Saving ${agent}`, () => session.api.mutate(SAVE, input));
      // With the flag off, no version is made.
      const outcome = version ? `as v${version.number}, which is ${version.status}` : 'as a single file';
      session.answer({ agent, version }, color.green(`Saved ${agent} ${outcome}.`));
    });
}

function describe(agent: NonNullable<ResultOf<typeof WHOLE_AGENT>['agent']>): string {
  const params = agent.paramsSchema as { name: string; type: string; required?: boolean }[] | null;
  const newest = agent.versions.nodes[0];
  return details({
    Agent: agent.name,
    Runtime: agent.runtime.toLowerCase(),
    Serving: serving(agent),
    'Last saved': newest && `v${newest.number}, ${newest.status}`,
    Params: params?.map(({ name, type, required }) => `${name}${required ? '' : '?'}: ${type}`).join(', '),
    Packages: agent.activeVersion?.packages.map(({ name, version }) => `${name} ${version}`).join(', '),
  });
}
