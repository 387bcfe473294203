import { readAgent } from '../actions/agents.js';
import { examples, runtime } from '../arguments.js';
import { readText } from '../input.js';
import { Session, type Program } from '../session.js';
import { color, details, during, timeOf } from '../terminal.js';

interface Agent {
  name: string;
  runtime: string;
  createdAt: string;
  activeVersion: { number: number; packages?: { name: string; version: string }[] } | null;
  paramsSchema?: { name: string; type: string; required?: boolean }[] | null;
  versions?: { nodes: { number: number; status: string }[] };
}

const AGENT = 'name runtime createdAt activeVersion { number }';
const WHOLE_AGENT = `${AGENT} paramsSchema activeVersion { packages { name version } } versions(first: 1) { nodes { number status } }`;

const serving = ({ activeVersion }: Agent): string | null => activeVersion && `v${activeVersion.number}`;

export function addAgentCommands(program: Program): void {
  const agents = program.command('agents').description('list, show and create agents');

  agents
    .command('list', { isDefault: true })
    .description("list the environment's agents")
    .option('--archived', 'list the archived ones instead')
    .addHelpText('after', examples('pawl agents list -e production'))
    .action(async ({ archived }) => {
      const session = new Session(program.opts());
      session.list(
        await session.api.all<Agent>('agents', AGENT, {
          environment: ['String', session.environment],
          archived: ['Boolean', archived],
        }),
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
      const agent = await readAgent<Agent>(session, name, WHOLE_AGENT);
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
      const { agent } = await session.api.mutate<{ agent: Agent }>(
        'agentCreate',
        input,
        `agent { ${AGENT} }`,
      );
      session.answer(agent, `Created ${agent.name}.`);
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
      const { version } = await during(`Saving ${agent}`, () =>
        session.api.mutate<{ version: { number: number; status: string } | null }>(
          'agentSave',
          input,
          'version { number status }',
        ),
      );
      const outcome = version ? `as v${version.number}, which is ${version.status}` : 'as a single file';
      session.answer({ agent, version }, color.green(`Saved ${agent} ${outcome}.`));
    });
}

function describe(agent: Agent): string {
  const newest = agent.versions?.nodes[0];
  return details({
    Agent: agent.name,
    Runtime: agent.runtime.toLowerCase(),
    Serving: serving(agent),
    'Last saved': newest && `v${newest.number}, ${newest.status}`,
    Params: agent.paramsSchema
      ?.map(({ name, type, required }) => `${name}${required ? '' : '?'}: ${type}`)
      .join(', '),
    Packages: agent.activeVersion?.packages?.map(({ name, version }) => `${name} ${version}`).join(', '),
  });
}
