import { projectOf } from '../../../test/support/project.js';
import {
  coversEffect,
  fillSecrets,
  grantsCover,
  hydrateProject,
  interpolate,
  modelOf,
  nameOfRoute,
  operationOf,
  priceOf,
} from '../index.js';

const http = { baseUrl: 'https://example.com' };
const { graph } = hydrateProject(
  projectOf({
    providers: {
      mock: { type: 'mock' },
      ai: {
        type: 'openai',
        pricing: {
          'org/own': { inputUsdPerMillion: 2, outputUsdPerMillion: 10, cachedInputUsdPerMillion: 1 },
        },
      },
    },
    tools: {
      open: { type: 'http', http },
      trusted: {
        type: 'http',
        http,
        safety: { trusted: true },
        operations: { 'post.a': {}, 'post.b': { safety: { trusted: false } } },
      },
      web: { type: 'web', web: { hosts: ['*'] } },
    },
  }),
);
const operation = (tool: string, name: string) => operationOf(graph.tools[tool]!, name);

it('asks for approval exactly when an operation is untrusted and has side effects', () => {
  const read = { sideEffects: false, idempotent: true, requiresApproval: false };
  expect(operation('open', 'get.repos.issues')).toMatchObject({
    ...read,
    route: { method: 'GET', path: '/repos/issues' },
  });
  expect(operation('web', 'get')).toMatchObject(read);
  expect(operation('open', 'post.issues')).toMatchObject({
    sideEffects: true,
    idempotent: false,
    requiresApproval: true,
  });
  expect(['post.a', 'post.b'].map((name) => operation('trusted', name)!.requiresApproval)).toEqual([
    false,
    true,
  ]);
  expect([operation('trusted', 'post.c'), operation('web', 'default')]).toEqual([null, null]);
});

it('gives a request to an open tool one name, and none to a path that could leave it', () => {
  for (const [method, path] of [
    ['POST', '/'],
    ['GET', '/v1.0/a%20b'],
    ['DELETE', '/a/b'],
  ] as const) {
    expect(operation('open', nameOfRoute(method, path)!)!.route).toEqual({ method, path });
  }
  for (const alias of [
    'issues',
    'post',
    'POST.issues',
    'post.issues.',
    'post.a/b',
    'post.%69ssues',
    'get.%2E%2E',
    'get.a%2Fb',
    'get.a?b',
    'get.%',
  ]) {
    expect([alias, operation('open', alias)]).toEqual([alias, null]);
  }
});

it('matches grants and effects by whole parts', () => {
  const call = { tool: 'git', operation: 'post.issues' };
  expect(
    [['git'], ['tool.git.post.issues'], ['tool.git.post'], ['gi']].map((grants) => grantsCover(grants, call)),
  ).toEqual([true, true, false, false]);
  expect(['git.read', 'git', 'github'].map((effect) => coversEffect(['git'], effect))).toEqual([
    true,
    true,
    false,
  ]);
});

it('prices a model from its provider, or else from the published list', () => {
  const cost = (name: string) =>
    priceOf(modelOf(graph, name)!)?.({ input_tokens: 3e6, cache_read_tokens: 1e6, output_tokens: 1e6 });
  expect([cost('ai/org/own'), cost('mock/any'), cost('ai/unheard-of')]).toEqual([15, 0.02, undefined]);
  expect(cost('ai/gpt-4o')).toBeGreaterThan(cost('ai/gpt-4o-mini')!);
});

it('fills in secrets, but not in a literal', () => {
  expect([
    fillSecrets('a env:A env:B', (name) => `$&${name}`),
    fillSecrets({ literal: 'env:A' }, () => 'x'),
  ]).toEqual(['a $&A $&B', 'env:A']);
});

it('replaces references once, and keeps the type of a whole one', () => {
  const scope = { input: { list: [1, { a: null }], text: '${input.list}' } };
  const value = {
    whole: '${input.list}',
    inside: '${input.list[1]} ${input.text} $${x}',
    gone: '${input.constructor}',
    list: ['${input.gone}'],
  };
  expect(interpolate(value, scope)).toStrictEqual({
    whole: [1, { a: null }],
    inside: '{"a":null} ${input.list} ${x}',
    list: [null],
  });
  expect(() => interpolate('a ${input.gone}', scope)).toThrow('${input.gone} has no value');
});
