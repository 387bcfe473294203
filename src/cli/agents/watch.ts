import { once, type EventEmitter } from 'node:events';
import { resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { watch } from 'chokidar';
import { CliError } from '../cli-error.js';
import type { Upload } from '../folder.js';
import { isNeverUploaded, relativePath } from '../ignore-rules.js';
import type { Session } from '../session.js';
import { color } from '../terminal.js';

/** An editor's save, or a checkout, is several writes. */
const QUIET_MS = 150;

/** Deploys now and after each change, one deploy at a time, until the process is stopped. */
export async function deployOnChange(
  session: Session,
  folder: string,
  read: () => Promise<Upload[]>,
  deploy: (files: Upload[]) => Promise<void>,
): Promise<never> {
  await read();
  const root = resolve(folder);
  const watcher: EventEmitter = watch(root, {
    ignoreInitial: true,
    followSymlinks: false,
    ignored: (path) => resolve(path) !== root && isNeverUploaded(relativePath(root, path)),
  });
  let changes = 0;
  watcher.on('all', () => changes++);
  await once(watcher, 'ready');

  let sent: Upload[] | undefined;
  for (;;) {
    const seen = changes;
    await delay(QUIET_MS);
    if (changes !== seen) continue;
    try {
      const files = await read();
      if (!isDeepStrictEqual(files, sent)) {
        await deploy((sent = files));
        session.progress(color.dim(`Watching ${folder} for changes. Ctrl-C stops.\n`));
      }
    } catch (error) {
      // Saving again retries, even with no edit: the fault may have been a package that is allowed by now.
      sent = undefined;
      session.report(CliError.from(error));
      session.progress(color.dim('Save a file to try again.\n'));
    }
    if (changes === seen) await once(watcher, 'all');
  }
}
