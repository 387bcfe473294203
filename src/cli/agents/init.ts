import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { basename, join, relative, resolve } from 'node:path';
import type { RuntimeName } from '../../runtimes/files.js';
import { TEMPLATES } from '../../runtimes/templates.js';
import { CliError } from '../cli-error.js';
import { writeFolder } from '../folder.js';
import { installSdk } from '../local/install-sdk.js';
import { answer, type GlobalOptions } from '../session.js';
import { describeFault, plain, shellWord } from '../terminal.js';
import { findRuntime } from './agent-folder.js';

const LANGUAGES = { PYTHON: 'Python', NODE: 'TypeScript' };

/** Writes a template unless the folder has an agent, and sets up the SDK for either. */
export async function init(
  global: GlobalOptions,
  folder: string,
  options: { runtime?: RuntimeName; python?: string; template: boolean },
): Promise<void> {
  await mkdir(folder, { recursive: true });
  const existing = await findRuntime(folder);
  const { runtime = existing ?? 'PYTHON', python } = options;
  if (existing && existing !== runtime)
    throw CliError.of('AGENT_EXISTS', `${folder} already has an agent in ${LANGUAGES[existing]}.`);
  const files = existing || !options.template ? [] : await writeTemplate(folder, runtime);
  const sdk = await installSdk(folder, runtime, python).catch((error: unknown) => {
    // A template can be deployed from a machine that has no Python.
    const [fault] = CliError.from(error).faults;
    if (files.length === 0 || fault?.code !== 'NO_PYTHON') throw error;
    console.error(
      `${describeFault(fault)}\nThe SDK was not set up for your editor. Run \`pawl init\` again for that.`,
    );
    return null;
  });
  const agent = basename(resolve(folder));
  const lines = [
    ...(files.length > 0 ? [`Wrote ${files.join(' and ')}.`] : []),
    ...(sdk ? [plain(`The SDK is in ${shorter(sdk)}, for your editor and your tests.`)] : []),
  ];
  answer(
    global,
    { agent, runtime, folder, files, sdk },
    `${lines.join('\n')} Next:\n\n  pawl deploy ${shellWord(folder)}\n  pawl run ${shellWord(agent)}`,
  );
}

const shorter = (path: string): string =>
  relative('.', path).startsWith('..') ? resolve(path) : relative('.', path);

/** Returns its paths. A requirements file that is already there is kept. */
async function writeTemplate(folder: string, runtime: RuntimeName): Promise<string[]> {
  const files = Object.entries(TEMPLATES[runtime])
    .filter(([path]) => !existsSync(join(folder, path)))
    .map(([path, content]) => ({ path, content, base64: false }));
  await writeFolder(folder, files, false);
  return files.map(({ path }) => path);
}
