/** One thing that is wrong, where it is, and how to mend it. */
export interface Fault {
  code: string;
  message: string;
  field?: string;
  file?: string;
  line?: number;
}

export type Place = Pick<Fault, 'field' | 'file' | 'line'>;

/** A refusal that the caller can mend. Mutations report its faults as `userErrors`. */
export class DomainError extends Error {
  readonly code: string;
  readonly faults: readonly Fault[];

  constructor(faults: readonly Fault[]);
  constructor(code: string, message: string, place?: Place);
  constructor(first: string | readonly Fault[], message = '', place: Place = {}) {
    const faults = typeof first === 'string' ? [{ code: first, message, ...place }] : first;
    super(faults.map((fault) => fault.message).join('\n'));
    this.name = new.target.name;
    this.code = faults[0]?.code ?? 'INVALID_INPUT';
    this.faults = faults;
  }
}

/** A refusal of the request itself. It is always a GraphQL error, never a `userError`. */
export class RequestError extends Error {
  override readonly name = 'RequestError';

  constructor(
    readonly code:
      | 'UNAUTHENTICATED'
      | 'FORBIDDEN'
      | 'RATE_LIMITED'
      | 'LIMIT_EXCEEDED'
      | 'IDEMPOTENCY_CONFLICT'
      | 'OUTCOME_UNKNOWN',
    message: string,
  ) {
    super(message);
  }
}

/**
 * This process cannot do something that another may be able to. It says nothing about the input, so it is never
 * stored as the ending of a run or a build. `need` names what is missing, in the terms of the queue's `Fitness`.
 */
export class MachineFault extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly need?: string,
  ) {
    super(message);
    this.name = new.target.name;
  }
}

/** Reports all of the faults at once, if there are any. */
export function throwFaults(faults: readonly Fault[]): void {
  if (faults.length > 0) throw new DomainError(faults);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether the error carries this Node.js or PostgreSQL code. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as { code?: string } | null)?.code ?? '');
}
