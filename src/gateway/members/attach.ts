import { z } from 'zod';
import { DomainError } from '../../platform/index.js';
import type { RunFiles } from '../../runs/index.js';
import { member, type Member } from './member.js';

/** A replay knows it by the file's name alone. Archives and documents hold times that no two attempts agree on. */
export const attach = (files: RunFiles): Member =>
  member({
    args: z.strictObject({ name: z.string() }),
    changes: true,
    async answer({ name }, { run, content, commit }) {
      if (!content) throw new DomainError('ARGUMENTS_INVALID', 'attach: The content of the file is missing.');
      await files.assertRoom(run.id, content.bytes);
      const file = await files.store(run.environment, name, content);
      return commit(async (tx) => {
        await files.attach(tx, run.id, { ...file });
        return { id: file.id, name, bytes: file.bytes };
      });
    },
  });
