// The process that reads PARAMS. It says that it is ready, and then answers each request in turn.
import { DomainError, type Fault } from '../../platform/errors.js';
import { extractParams } from './extract.js';
import type { ParamsSchema } from './field.js';

export type ReadRequest = Parameters<typeof extractParams>;
export type ReadAnswer = { schema: ParamsSchema } | { faults: readonly Fault[] };

function answer(request: ReadRequest): ReadAnswer {
  try {
    return { schema: extractParams(...request) };
  } catch (error) {
    if (!(error instanceof DomainError)) throw error;
    return { faults: error.faults };
  }
}

process.on('message', (request: ReadRequest) => process.send?.(answer(request)));
process.send?.('ready');
