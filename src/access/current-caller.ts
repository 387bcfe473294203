import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { ResponseRoom } from '../platform/index.js';
import type { Caller } from './caller.js';

export interface RequestContext {
  caller: Caller;
  /** Each event of a subscription has its own. */
  room: ResponseRoom;
  /** Fires when the client has gone, so that nothing keeps waiting on its behalf. */
  disconnected?: AbortSignal;
}

const contextOf = (execution: ExecutionContext): RequestContext => execution.getArgByIndex<RequestContext>(2);

export const CurrentCaller = createParamDecorator((_, execution) => contextOf(execution).caller);
export const Disconnected = createParamDecorator((_, execution) => contextOf(execution).disconnected);
