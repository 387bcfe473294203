import { numberParameters, type Json, type JsonObject } from '../../platform/index.js';

/** Why these arguments do not fit the statement's parameters, or would not reach the database as they are. */
export function findStatementFault(statement: string, args: JsonObject): string | undefined {
  const { names } = numberParameters(statement);
  const missing = names.find((name) => !Object.hasOwn(args, name));
  if (missing) return `arguments.${missing} is missing. For no value, pass null.`;
  for (const [name, value] of Object.entries(args)) {
    const problem = names.includes(name)
      ? findLoss(value)
      : `is no parameter of the statement, which takes ${names.join(', ') || 'none'}.`;
    if (problem) return `arguments.${name} ${problem}`;
  }
  return undefined;
}

function findLoss(value: Json): string | undefined {
  if (typeof value === 'string')
    return /[\0\p{Surrogate}]/u.test(value) ? 'has a character that PostgreSQL cannot store.' : undefined;
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
    return 'has a number that JSON may have rounded. Send it as a string.';
  return typeof value === 'object' && value ? Object.values(value).map(findLoss).find(Boolean) : undefined;
}
