import { DomainError } from '../errors.js';

/** An exchange that gave no whole answer. Its message names the host, never the rest of the URL. */
export class HttpError extends DomainError {
  constructor(code: 'EGRESS_DENIED' | 'UNREACHABLE' | 'CONNECTION_LOST' | 'LIMIT_EXCEEDED', message: string) {
    super(code, message);
  }

  /** False when no connection was made, so that trying again cannot repeat anything. */
  get mayHaveArrived(): boolean {
    return this.code !== 'EGRESS_DENIED' && this.code !== 'UNREACHABLE';
  }
}
