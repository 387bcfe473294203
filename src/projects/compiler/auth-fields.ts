import { z } from 'zod';
import { closedObject } from '../../platform/pure.js';
import type { Template } from '../graph/graph.js';
import * as field from './fields.js';

const SET_BY_PAWL = ['grant_type', 'client_id', 'client_secret', 'refresh_token', 'scope'];

/** It names an account and is no secret, though it may be kept as one. */
const identifier = z.preprocess<unknown, z.ZodType<Template>>(
  (value) => (Number.isSafeInteger(value) ? String(value) : value),
  field.template,
);
const awsName = z.string().regex(/^[a-z\d-]{1,64}$/, 'Write it as AWS does, such as s3 or eu-west-1.');
const scope = z.string().regex(/^\S+$/, 'Give each scope as an entry of its own.');
const param = z.string().refine((name) => !SET_BY_PAWL.includes(name), 'Pawl sets this field itself.');

export const auth = z.discriminatedUnion('type', [
  closedObject({ type: z.literal('basic'), username: identifier, password: field.secret.optional() }).refine(
    ({ username, password }) => password !== undefined || field.secret.safeParse(username).success,
    {
      path: ['username'],
      message: 'With no password, this is the secret, so it must be env:NAME.',
      params: { code: 'LITERAL_SECRET' },
    },
  ),
  closedObject({
    type: z.literal('oauth2'),
    tokenUrl: field.url,
    clientId: identifier,
    clientSecret: field.secret.optional(),
    clientAuth: z.enum(['header', 'body']).default('header'),
    refreshToken: field.secret.optional(),
    scopes: field.listOf(scope).transform((scopes) => [...new Set(scopes)].sort()),
    params: field.tableBy(param, identifier),
  }).refine(
    ({ clientSecret, refreshToken }) => (clientSecret ?? refreshToken) !== undefined,
    'It needs a clientSecret, a refreshToken, or both.',
  ),
  closedObject({
    type: z.literal('awsSigV4'),
    service: awsName,
    region: awsName,
    accessKeyId: field.secret,
    secretAccessKey: field.secret,
    sessionToken: field.secret.optional(),
  }),
  closedObject({
    type: z.literal('githubApp'),
    appId: identifier,
    installationId: identifier,
    privateKey: field.secret,
    // GitHub reads an empty list as no limit at all.
    repositories: z.array(field.text).min(1).optional(),
    permissions: z
      .record(z.string(), z.enum(['read', 'write', 'admin']))
      .refine(
        (given) => Object.keys(given).length > 0,
        'Name a permission, or remove the key for all of them.',
      )
      .optional(),
  }),
]);
