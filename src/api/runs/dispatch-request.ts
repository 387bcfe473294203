import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { DomainError } from '../../platform/index.js';
import type { RunDispatchInput } from '../../runs/index.js';

const text = z.string().nullish();

/** `runDispatch`'s input, without what the path says. A key that is unknown is likely a param that has strayed. */
const Body = z.strictObject({
  params: z.unknown().optional(),
  session: text,
  idempotencyKey: text,
  stickyKey: text,
  environment: text,
  versionNumber: z.int32().nullish(),
  wait: z.boolean().nullish(),
});

export function readDispatch(body: unknown, headers: IncomingHttpHeaders): RunDispatchInput {
  const { data, error } = Body.safeParse(body ?? {});
  if (error) throw new DomainError(error.issues.map(faultOf));
  const inHeader = headers['idempotency-key']?.toString();
  if (inHeader !== undefined && (data.idempotencyKey ?? inHeader) !== inHeader)
    throw new DomainError('INVALID_INPUT', 'Idempotency-Key and idempotencyKey differ. Send one of them.');
  return { ...data, idempotencyKey: inHeader ?? data.idempotencyKey };
}

function faultOf({ path, message }: z.core.$ZodIssue): { code: string; message: string; field?: string } {
  const field = path.join('.');
  return field
    ? { code: 'INVALID_INPUT', message: `${field}: ${message}.`, field }
    : {
        code: 'INVALID_INPUT',
        message: `${message.slice(0, 200)}. The body is like {"params": {"name": "Ada"}}.`,
      };
}
