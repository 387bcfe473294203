import { join } from 'node:path';
import { deploy } from '../agents/deploy.js';
import { CliError } from '../cli-error.js';
import { readFolder, type Upload } from '../folder.js';
import { run } from '../runs/run.js';
import type { Session } from '../session.js';
import { color, describeFault } from '../terminal.js';
import { listVersions } from '../versions/history.js';
import { rollBack } from '../versions/releases.js';

const AGENT = 'greeter';
const EXAMPLE = join(import.meta.dirname, '..', '..', '..', '..', 'examples', AGENT);

/** Takes the example agent through a deploy, a good edit, a bad edit and a rollback, by the real API. */
export async function tour(session: Session): Promise<void> {
  const step = (title: string): void => session.progress(`\n${color.bold(title)}\n`);
  const greet = (): Promise<void> => run(session, AGENT, { params: { name: 'world' } });
  const original = await readFolder(EXAMPLE);

  step('1. Deploy an agent of several files, and run it in a sandbox');
  await deploy(session, AGENT, original, { note: 'First version' });
  await greet();

  step('2. Deploy a good edit');
  const friendlier = edit(original, 'greetings.json', 'Hello', 'Good to see you');
  await deploy(session, AGENT, friendlier, { note: 'A friendlier greeting' });
  await greet();

  step('3. Deploy a bad edit: rename a function, and forget its caller');
  await deploy(session, AGENT, edit(friendlier, 'phrases.py', 'def greet(', 'def compose(')).catch(
    (error: unknown) => {
      if (!(error instanceof CliError)) throw error;
      session.progress(`${error.faults.map(describeFault).join('\n')}\n`);
    },
  );
  await greet();

  step('4. Roll back');
  await rollBack(session, AGENT, 1);
  await greet();
  await listVersions(session, AGENT);
}

function edit(files: Upload[], path: string, from: string, to: string): Upload[] {
  return files.map((file) =>
    file.path === path ? { ...file, content: file.content.replace(from, to) } : file,
  );
}
