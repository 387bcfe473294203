import { z } from 'zod';
import { DomainError, MIB } from '../../platform/index.js';
import { appendEvents } from '../../runs/index.js';
import { member } from './member.js';

const MAX_EVENT_BYTES = MIB;

export const emit = member({
  args: z.strictObject({ value: z.unknown() }),
  changes: true,
  answer({ value = null }, call) {
    const json = JSON.stringify(value);
    const bytes = Buffer.byteLength(json);
    if (bytes <= MAX_EVENT_BYTES)
      return call.commitSoon(appendEvents, { json, replacesFrom: call.takePlaceInStream() });
    throw new DomainError(
      'LIMIT_EXCEEDED',
      `An emitted value has ${bytes} bytes, over the limit of ${MAX_EVENT_BYTES / MIB} MiB. Emit it in parts, or attach it as a file.`,
    );
  },
});
