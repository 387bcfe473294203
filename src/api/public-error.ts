import { Catch, HttpException, Logger, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { DomainError, hasCode, MachineFault, RequestError } from '../platform/index.js';

export interface PublicError {
  status: number;
  code: string;
  message: string;
}

const STATUS: Record<RequestError['code'], number> = {
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  RATE_LIMITED: 429,
  LIMIT_EXCEEDED: 400,
  IDEMPOTENCY_CONFLICT: 409,
  OUTCOME_UNKNOWN: 409,
};
const logger = new Logger('Api');

/** What a client may know of an error. The unexpected is logged, and masked. */
export function toPublicError(error: unknown): PublicError {
  if (error instanceof RequestError)
    return { status: STATUS[error.code], code: error.code, message: error.message };
  if (error instanceof DomainError) return { status: 400, code: error.code, message: error.message };
  if (error instanceof MachineFault) return { status: 503, code: error.code, message: error.message };
  if (hasCode(error, '22021', '22P05')) {
    return {
      status: 400,
      code: 'INVALID_INPUT',
      message: 'A name or a note holds a NUL character. Remove it.',
    };
  }
  const status =
    error instanceof HttpException
      ? error.getStatus()
      : (error as { statusCode?: number } | null)?.statusCode;
  if (status === 413)
    return {
      status,
      code: 'LIMIT_EXCEEDED',
      message: 'The request is over the size limit (PAWL_MAX_REQUEST_MIB).',
    };
  if (status && status < 500)
    return { status, code: status === 404 ? 'NOT_FOUND' : 'BAD_REQUEST', message: (error as Error).message };
  // A client that hangs up while it waits is no fault.
  if ((error as Error | null)?.name !== 'AbortError') logger.error(error);
  return {
    status: 500,
    code: 'INTERNAL_SERVER_ERROR',
    message: "Something went wrong inside Pawl. The server's log has the cause.",
  };
}

/** Gives errors outside GraphQL's executor the same shape as those inside it. */
@Catch()
export class PublicErrorFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    if (host.getType() !== 'http') throw error;
    const { status, code, message } = toPublicError(error);
    void host
      .switchToHttp()
      .getResponse<FastifyReply>()
      .status(status)
      .send({ errors: [{ message, extensions: { code } }] });
  }
}
