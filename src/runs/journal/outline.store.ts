import { computed, statement } from '../../platform/database/index.js';
import type { Entry } from './entry.js';

export const OUTLINE_ENTRIES = 2000;
export const OUTLINE_BODY_BYTES = 200;

const ENTRY = computed<Entry>('runId', 'position', 'attempt', 'type', 'detail', 'createdAt');

/** A prompt that is stored as a difference has no start of its own to show. */
export const READ_OUTLINE = statement(
  `select ${ENTRY}, coalesce((abridgement ->> 'bytes')::int, length(body)) as body_bytes,
     substring(body for case when abridgement is null then ${OUTLINE_BODY_BYTES} else 0 end) as body
   from pawl.run_journal where run_id = :runId and position > :after order by position limit ${OUTLINE_ENTRIES}`,
  ENTRY,
  computed<{ body: Buffer; bodyBytes: number }>('body', 'bodyBytes'),
);
