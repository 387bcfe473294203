// Waits for a launch, and runs its entrypoint.
import { awaitLaunch, builtin } from './channel.js';
import { BUILD } from './layout.js';
import { setUpProcess } from './process.js';
import { beginReplay, patchProcess } from './replay.js';

export async function runLaunch(): Promise<void> {
  const { entry, args, tape, files } = awaitLaunch();
  setUpProcess(entry, args);
  if (tape) {
    patchProcess();
    beginReplay(tape);
  }
  if (files) await (await import('./files.js')).fetchFiles(files);
  await import(builtin('node:url').pathToFileURL(`${BUILD}/${entry}`).href);
}
