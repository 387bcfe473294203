import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { succeeded } from '../../test/support/client.js';
import { folderOf } from '../../test/support/folders.js';
import { applyProject, sendProject } from '../../test/support/project.js';
import { LOG_LINES, modules, printing, project } from '../inputs.js';
import { alternate, time, type Work } from '../measure.js';
import type { Pawl } from '../pawl.js';
import { compareTimes, type Row } from '../report.js';

/** Times a piece of work beside a tenth of it. `prepare` is not timed, and is called for each sample. */
function growth(
  name: string,
  title: string,
  size: number,
  prepare: (pawl: Pawl, size: number) => Promise<Work>,
): Row {
  return {
    name: `size-${name}`,
    onRequest: true,
    async measure({ pawl, scaled }) {
      const sample = (of: number) => async () => time(await prepare(pawl, of));
      const samples = await alternate(scaled(3), sample(size), sample(size / 10));
      return [compareTimes(`${title}, against a tenth of that`, samples, { within: 12 })];
    },
  };
}

function cli({ url, key }: Pawl, ...args: string[]): Promise<unknown> {
  const env = { ...process.env, PAWL_URL: url, PAWL_KEY: key };
  return promisify(execFile)(process.execPath, ['dist/src/cli/main.js', ...args], {
    env,
    maxBuffer: 2 ** 26,
  });
}

export const sizeRows: Row[] = [
  ...(['py', 'ts'] as const).map((extension) =>
    growth(`deploy-${extension}`, `Deploying 2,000 .${extension} files`, 2000, async (pawl, size) => {
      const agent = await pawl.createAgent(extension === 'py' ? 'PYTHON' : 'NODE');
      const files = modules(size, extension);
      return async () => succeeded(await agent.deploy(files));
    }),
  ),
  growth('deploy-cli', '`pawl deploy` of 2,000 .py files', 2000, async (pawl, size) => {
    const folder = folderOf(modules(size, 'py'));
    return () => cli(pawl, 'deploy', folder);
  }),
  growth('plan', 'Planning 1,000 resources', 1000, async (pawl, size) => {
    await applyProject(pawl, project(size, 1));
    const changed = project(size, 2);
    return async () => succeeded(await sendProject(pawl, 'snapshotPlan', changed));
  }),
  growth('log', 'A run that prints 16 MB, and reading its log', LOG_LINES, async (pawl, size) => {
    const agent = await pawl.deployed(printing(size));
    return async () => {
      if ((await agent.run({}, 'logText')).logText.length !== size * 100)
        throw new Error('The log is not whole.');
    };
  }),
  growth('log-cli', '`pawl run` of an agent that prints 16 MB', LOG_LINES, async (pawl, size) => {
    const { name } = await pawl.deployed(printing(size));
    return () => cli(pawl, 'run', name);
  }),
  growth('subscribers', '200 subscribers to one log of 1,000 lines', 200, async (pawl, size) => {
    const agent = await pawl.deployed(printing(1000));
    const follow = async (id: string): Promise<void> => {
      let length = 0;
      for await (const { text } of pawl.subscribe('subscription ($id: ID!) { runLogs(id: $id) { text } }', {
        id,
      }))
        length += text.length;
      if (length !== 100_000) throw new Error('A subscriber missed some of the log.');
    };
    return async () => {
      const { run } = await agent.dispatch({}, 'id');
      await Promise.all(Array.from({ length: size }, () => follow(run.id)));
    };
  }),
];
