import type { Fault, Place } from '../../platform/index.js';
import { normalizePythonName } from '../../runtimes/index.js';
import type { Declaration } from '../installer.js';
import { MAX_SPEC_LENGTH, type RequirementLimits } from '../requirement-limits.js';

const LOCATION = /^[^;]*([@/\\]|\.(whl|zip|tar\.gz)\s*(;|$))|^\./i;

export const nameOf = (requirement: string): string =>
  normalizePythonName(/^\s*([\w.-]*)/.exec(requirement)?.[1] ?? '');

export const extrasIn = (text: string): string[] => /\[([^\]]*)\]/.exec(text)?.[1]?.match(/[\w.-]+/g) ?? [];

/** Gathers Python requirements, from whichever files list them. */
export class RequirementList {
  readonly items: Declaration[] = [];
  readonly faults: Fault[] = [];

  constructor(private readonly limits: RequirementLimits) {}

  get size(): number {
    return this.items.length + this.faults.length;
  }

  add(text: string, place: Place, hashes: string[] = []): void {
    // The SDK is in every sandbox. A project lists it for its author's own machine.
    if (nameOf(text) === 'pawl') return;
    if (text.length > MAX_SPEC_LENGTH)
      return this.refuse(`A requirement may have ${MAX_SPEC_LENGTH} characters.`, place);
    if (LOCATION.test(text))
      return this.refuse('A URL or a path cannot be a requirement. Name an allowed package.', place);
    this.items.push({ text, hashes, place });
    this.limits.assertCount(this.size, place.file);
  }

  refuse(message: string, place: Place): void {
    this.faults.push({ code: 'UNSUPPORTED', message, ...place });
    this.limits.assertCount(this.size, place.file);
  }
}
