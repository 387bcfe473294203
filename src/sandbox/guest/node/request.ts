// How the SDK's members ask the gateway. A refusal is thrown as `CallError`.
import { CallError } from './errors.js';
import * as gateway from './gateway.js';
import { findLoss } from './json.js';

export async function post(path: string, body: gateway.Body): Promise<gateway.Reply> {
  return unlessRefused(await gateway.post(path, body));
}

export function unlessRefused(reply: gateway.Reply): gateway.Reply {
  if (!reply.headers['pawl-error']) return reply;
  const { code, message } = (JSON.parse(reply.text) as { error: { code: string; message: string } }).error;
  throw new CallError(code, message.slice(code.length + 2));
}

/** The arguments as they are now, for a call that is sent later. */
export function encodeArguments(member: string, args: Record<string, unknown>): string {
  for (const [name, value] of Object.entries(args)) {
    const loss = value !== undefined && findLoss(value, `${member}: ${name}`);
    if (loss) throw new CallError('NOT_JSON', loss);
  }
  return JSON.stringify(args);
}

/** A journaled call that Pawl itself answers. */
export async function callMember<Result>(member: string, args: Record<string, unknown>): Promise<Result> {
  return JSON.parse((await post(`/sdk/${member}`, encodeArguments(member, args))).text) as Result;
}
