import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { Caller } from './caller.js';

export interface RequestContext {
  caller: Caller;
  /** Fires when the client has gone, so that nothing keeps waiting on its behalf. */
  disconnected?: AbortSignal;
}

const contextOf = (execution: ExecutionContext): RequestContext => execution.getArgByIndex<RequestContext>(2);

export const CurrentCaller = createParamDecorator((_, execution) => contextOf(execution).caller);
export const Disconnected = createParamDecorator((_, execution) => contextOf(execution).disconnected);
