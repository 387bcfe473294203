import type { Lock } from '../runtimes/index.js';
import { REQUIREMENTS_OF_AGENT } from './version.store.js';

/** What a run that has no image gets besides its one file. */
export interface PinnedRequirements {
  /** The digest of a requirements file, which the code may read as well. Null for a script that lists its own. */
  fileDigest: string | null;
  lock: Lock | null;
}

/**
 * An SQL expression for the requirements to pin, given expressions for a `Binding`'s fields. A file that came from a
 * built version keeps that version's, so the flag changes nothing. Any other gets the single-file packages of the moment.
 */
export const requirementsToPin = (agentId: string, originId: string, code: string): string =>
  `(select case
      when v.legacy is not false then (
        select jsonb_build_object('fileDigest', file_digest, 'lock', lock)
        from pawl.single_file_packages where runtime = a.runtime)
      when ${code}::text is not null and (v.files ? ${REQUIREMENTS_OF_AGENT} or v.lock is not null) then
        jsonb_build_object('fileDigest', v.files -> ${REQUIREMENTS_OF_AGENT}, 'lock', v.lock)
      end
    from pawl.agents a left join pawl.agent_versions v on v.id = ${originId} where a.id = ${agentId})`;
