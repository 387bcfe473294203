import { LoopShare, SideProcesses, type JsonObject, type TaskLimit } from '../platform/index.js';
import type { ParamField } from './params/field.js';
import { resolveParams, type ResolvedParams } from './params/resolve.js';
import type { ParamsTasks } from './params/side-main.js';

const LIMIT: TaskLimit = {
  field: 'params',
  seconds: 5,
  explain: (limit) => `The params cannot be checked against their patterns in ${limit}. Send shorter text.`,
};

const share = new LoopShare();
const processes = new SideProcesses<ParamsTasks>(import.meta.filename, 'params/side-main');

/** A pattern runs in linear time, but a long one on a megabyte of text still takes a minute. */
export async function resolveAgentParams(
  agentId: string,
  fields: readonly ParamField[],
  params: JsonObject,
): Promise<ResolvedParams> {
  const here = (): ResolvedParams => resolveParams(fields, params);
  if (fields.every(({ validation }) => validation?.regex === undefined)) return here();
  return share.run(agentId, here, () => processes.run('resolveParams', [fields, params], LIMIT));
}
