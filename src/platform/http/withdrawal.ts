import type { Dispatcher } from 'undici';
import { HttpError } from './http-error.js';

/** Looks at the signal in the last moment: undici starts a request once it has a socket, and then writes at once. */
export function unlessWithdrawn(signal: AbortSignal): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (options, handler) =>
    dispatch(options, {
      onRequestStart(controller, context) {
        if (signal.aborted) controller.abort(new HttpError('UNREACHABLE', 'The request was withdrawn.'));
        else handler.onRequestStart?.(controller, context);
      },
      onResponseStart: (...args) => handler.onResponseStart?.(...args),
      onResponseData: (...args) => handler.onResponseData?.(...args),
      onResponseEnd: (...args) => handler.onResponseEnd?.(...args),
      onResponseError: (...args) => handler.onResponseError?.(...args),
    });
}
