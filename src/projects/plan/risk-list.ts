import { MIB } from '../../platform/pure.js';
import { Severity, type Risk } from './risk.js';
import type { Finding } from './rules.js';

const MAX_RISKS = 20_000;
const MAX_VALUE_BYTES = 8 * MIB;

/** Bounds a plan's size: one schema or policy may stand behind thousands of resources. */
export class RiskList {
  readonly risks: Risk[] = [];
  private valueBytes = 0;

  get isFull(): boolean {
    return this.risks.length > MAX_RISKS;
  }

  add(resource: string, findings: Finding[]): void {
    for (const { path: keys, what, before, after, ...rest } of findings) {
      if (this.risks.length >= MAX_RISKS) return this.close(resource);
      if (this.valueBytes < MAX_VALUE_BYTES) this.valueBytes += JSON.stringify([before, after]).length;
      const path = keys.join('.');
      const message = path ? `${resource}: ${path} ${what}.` : `${resource} ${what}.`;
      this.risks.push({
        ...rest,
        resource,
        path,
        message,
        ...(this.valueBytes < MAX_VALUE_BYTES && { before, after }),
      });
    }
  }

  /** What was not judged counts as HIGH. */
  private close(resource: string): void {
    const message = `${resource} and those after it are not shown: a plan lists ${MAX_RISKS} changes at most.`;
    if (!this.isFull)
      this.risks.push({ severity: Severity.HIGH, category: 'resource', resource, path: '', message });
  }
}
