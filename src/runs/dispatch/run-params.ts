import {
  DomainError,
  findLossyJson,
  isRecord,
  MIB,
  throwFaults,
  type JsonObject,
} from '../../platform/index.js';
import { hostedAgentOf, type Hydrated, type SchemaRef } from '../../projects/index.js';
import { readingsOf, resolveAgentParams, type Binding } from '../../versions/index.js';
import { fitText } from './fit-text.js';

/** Refuses what no run could take, whichever version it binds. */
export function readParams(given: unknown, maxMib: number): JsonObject {
  const params = given ?? {};
  if (!isRecord(params))
    throw new DomainError('INVALID_INPUT', 'params must be a JSON object.', { field: 'params' });
  throwLoss(params, true);
  const bytes = Buffer.byteLength(JSON.stringify(params));
  if (bytes <= maxMib * MIB) return params as JsonObject;
  throw new DomainError(
    'LIMIT_EXCEEDED',
    `The params have ${bytes} bytes, over the limit of ${maxMib} MiB.`,
    { field: 'params' },
  );
}

/** The params as the agent will get them, once its code and its snapshot have both taken them. */
export async function paramsFor(
  agent: string,
  binding: Pick<Binding, 'agentId' | 'paramsSchema'>,
  pinned: Hydrated | null,
  params: JsonObject,
): Promise<JsonObject> {
  const checked = await checkParams(binding, params);
  return pinned ? checkInput(pinned, hostedAgentOf(pinned.graph, agent), checked) : checked;
}

/** Checks params against an agent's or a workflow's input schema. Text is converted as it is for PARAMS. */
export async function checkInput(
  { validator }: Hydrated,
  spec: { input?: { schema?: SchemaRef } } | null,
  params: JsonObject,
): Promise<JsonObject> {
  const subject = { code: 'INPUT_INVALID', name: 'params' };
  const { values, faults } = await fitText(
    params,
    (each) => validator.check(spec?.input?.schema, each, subject),
    readingsOf,
  );
  throwFaults(faults);
  return values;
}

/** With no declared type, a number past 2^53 may be an id that has already been rounded. */
export function checkUndeclared(params: JsonObject): JsonObject {
  throwLoss(params, false);
  return params;
}

async function checkParams(
  { agentId, paramsSchema }: Pick<Binding, 'agentId' | 'paramsSchema'>,
  params: JsonObject,
): Promise<JsonObject> {
  if (paramsSchema === null) return checkUndeclared(params);
  const { values, faults } = await resolveAgentParams(agentId, paramsSchema, params);
  throwFaults(faults);
  return values;
}

function throwLoss(params: object, largeNumbers: boolean): void {
  const loss = findLossyJson(params, 'params', { largeNumbers });
  if (loss) throw new DomainError([loss]);
}
