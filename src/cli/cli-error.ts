export interface Fault {
  code: string;
  message: string;
  field?: string | null;
  file?: string | null;
  line?: number | null;
}

/** What every mutation has to ask for, since --json prints all of it. */
export type UserErrors = { userErrors: (Required<Fault> & Record<'field' | 'stage', string | null>)[] };

export const EXIT = {
  /** Pawl refused, or the deploy or the run failed. */
  refused: 1,
  usage: 2,
  /** The server cannot be reached, or does not accept the key. */
  connection: 3,
  /** The run has not ended: it is suspended, or queued behind a turn that is. */
  waiting: 4,
  /** Ctrl-C ended a local run. */
  interrupted: 130,
} as const;

export class CliError extends Error {
  constructor(
    readonly faults: readonly Fault[],
    readonly exitCode: number = EXIT.refused,
  ) {
    super(faults.map(({ message }) => message).join('\n'));
  }

  static of(code: string, message: string, exitCode?: number): CliError {
    return new CliError([{ code, message }], exitCode);
  }

  static from(error: unknown): CliError {
    if (error instanceof CliError) return error;
    const { faults, code = 'ERROR', message = String(error) } = error as Partial<CliError & Fault>;
    if (code === 'EADDRINUSE')
      return CliError.of(code, `${message}. Stop what listens there, or pass --port.`);
    return new CliError(faults ?? [{ code, message: message || code }]);
  }
}
