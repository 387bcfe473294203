import type { RunError } from '../../runs/index.js';
import type { Authority } from './authority.js';

export type Denial = RunError & { kind: 'denial' };

export const deny = (code: string, message: string): Denial => ({ kind: 'denial', code, message });

export const revocationOf = (uses: string): Denial => deny('REVOKED', `An operator has revoked ${uses}.`);

export function notGranted(
  { snapshot, holder, agent }: Authority,
  wanted: string,
  granted: readonly string[],
): Denial {
  const mend = !snapshot
    ? 'No snapshot was current when this run started. Apply a project with `pawl apply`.'
    : granted.length > 0
      ? `It has: ${granted.slice(0, 20).join(', ')}.`
      : agent
        ? "Add it to the Agent's spec, and apply the project."
        : "The run's snapshot has no Agent of that name without instructions.";
  return deny('NOT_GRANTED', `${holder} is not granted ${wanted}. ${mend}`);
}
