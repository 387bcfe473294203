import { z } from 'zod';
import { bareSql, closedObject, numberParameters } from '../../platform/pure.js';
import { readDatabaseUrl } from '../graph/postgres.js';
import { secret, text, withProblem } from './fields.js';

const MAX_STATEMENT_LENGTH = 100_000;

export const databaseUrl = withProblem(z.string(), (url) => {
  const address = readDatabaseUrl(url);
  return 'problem' in address ? address.problem : undefined;
});

export const postgres = closedObject({
  url: databaseUrl,
  password: secret.optional(),
  ca: z
    .string()
    .refine(
      (pem) => pem.includes('-----BEGIN CERTIFICATE-----') && !pem.includes('PRIVATE KEY'),
      "Give the authority's certificate itself, in PEM, and no key.",
    )
    .optional(),
});

export const statement = withProblem(text.max(MAX_STATEMENT_LENGTH), (sql) => {
  const bare = bareSql(sql);
  if (/(?<![\w$])\$\d/.test(bare)) return 'Name each parameter, as in "where id = :id".';
  if (/;\s*[^\s;]/.test(bare))
    return 'An operation is one statement. Join several with WITH, or in a function.';
  if (/^\s*copy\b/i.test(bare)) return 'COPY gives no rows to an agent. Write a SELECT or an INSERT.';
  const dotted = numberParameters(sql).names.find((name) => name.includes('.'));
  return dotted && `The name of a parameter has no dot, and :${dotted} has one.`;
});
