import { DomainError, throwFaults, type Fault, type Place } from '../../platform/pure.js';
import { describeSite, type Kind, type Site } from '../graph/sites.js';

const MAX_FAULTS = 500;
const MAX_MESSAGE_LENGTH = 1000;

/** Finds the file and line of the value that these keys lead to, or of the nearest one above it. */
export type Locate = (path: readonly PropertyKey[]) => Place;

/** Gathers all that is wrong with a project, so that its author hears of it at once. */
export class Report {
  readonly warnings: string[] = [];
  private readonly faults = new Map<string, Fault>();
  private readonly sources = new Map<string, Locate>();

  get takesWarnings(): boolean {
    return this.warnings.length < MAX_FAULTS;
  }

  /** From here on, a site in this resource has a file and a line. */
  register(kind: Kind, name: string, locate: Locate): void {
    this.sources.set(`${kind} ${name}`, locate);
  }

  add(fault: Fault): void {
    const message = fault.message.slice(0, MAX_MESSAGE_LENGTH).toWellFormed();
    this.faults.set(`${fault.file} ${fault.line} ${message}`, { ...fault, message });
    if (this.faults.size < MAX_FAULTS) return;
    const stop = { code: 'LIMIT_EXCEEDED', message: `Checking stopped after ${MAX_FAULTS} errors.` };
    throw new DomainError([...this.sorted(), stop]);
  }

  fault(site: Site, code: string, message: string): void {
    this.add({ code, message: `${describeSite(site)}: ${message}`, ...this.placeOf(site) });
  }

  warn(site: Site, message: string): void {
    if (this.takesWarnings) this.warnings.push(`${describeSite(site)}: ${message}`);
  }

  /** Runs one step of the work. A refusal is noted, and gives undefined. */
  attempt<T>(step: () => T, note = (fault: Fault): void => this.add(fault)): T | undefined {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof DomainError)) throw error;
      error.faults.forEach(note);
      return undefined;
    }
  }

  throwFaults(): void {
    throwFaults(this.sorted());
  }

  private placeOf({ kind, name, path }: Site): Place {
    return this.sources.get(`${kind} ${name}`)?.(['spec', ...path]) ?? {};
  }

  private sorted(): Fault[] {
    return [...this.faults.values()].sort(
      (a, b) => (a.file ?? '').localeCompare(b.file ?? '') || (a.line ?? 0) - (b.line ?? 0),
    );
  }
}
