import { faultsOf, projectOf, type ProjectSpecs } from '../../../test/support/project.js';
import { hydrateProject } from '../compiler/compile.js';
import { compareSnapshots } from './compare.js';

const at = (baseUrl: string, more: object = {}) => ({ type: 'http', http: { baseUrl, ...more } });
const snapshotOf = (specs: ProjectSpecs) => hydrateProject(projectOf(specs) as Record<string, string>);

const PROJECT = {
  tools: {
    lax: at('https://one.test', { passHeaders: ['Range'] }),
    strict: at('https://one.test/admin'),
    left: at('https://two.test'),
    right: at('https://two.test'),
    alone: at('https://three.test'),
    pages: { type: 'web', web: { hosts: ['*.docs.test'] } },
    inner: { type: 'web', web: { hosts: ['inner.docs.test'] } },
    files: {
      ...at('https://four.test'),
      operations: { any: { method: 'PUT', path: '/{path...}' }, one: { method: 'PUT', path: '/a/b' } },
    },
  },
  agents: { clerk: { tools: ['lax', 'left', 'right', 'pages'] } },
};

it.each<[string, string, (project: any) => unknown]>([
  ['HIGH', 'a new alias', (p) => (p.tools.alone.http.alias = 'https://five.test')],
  ['HIGH', 'a new header to pass', (p) => p.tools.lax.http.passHeaders.push('Shop-Account')],
  ['HIGH', 'another body', (p) => (p.tools.files.operations.any.body = 'form')],
  ['HIGH', 'an operation whose requests fall to {path...}', (p) => delete p.tools.files.operations.one],
  ['HIGH', 'a tool whose requests fall to another', (p) => delete p.tools.strict],
  ['HIGH', 'a host whose requests fall to another tool', (p) => (p.tools.inner.web.hosts = [])],
  ['HIGH', 'a lost grant that ends a tie', (p) => (p.agents.clerk.tools = ['lax', 'left', 'pages'])],
  ['LOW', 'a header that no longer passes', (p) => delete p.tools.lax.http.passHeaders],
  ['LOW', 'a tool whose requests then reach nothing', (p) => delete p.tools.alone],
  ['LOW', 'any other lost grant', (p) => p.agents.clerk.tools.shift()],
])('rates as %s %s', (severity, _, edit) => {
  const edited = structuredClone(PROJECT);
  edit(edited);
  const severities = compareSnapshots(snapshotOf(PROJECT), snapshotOf(edited)).map((risk) => risk.severity);
  expect(severities.sort()[0]).toBe(severity);
});

it.each<[string, object]>([
  ['no query', at('https://a.test', { alias: 'https://b.test/?key=env:KEY' })],
  ['another one than was checked', at('https://a.test', { passHeaders: ['X-HTTP-Method-Override'] })],
  ['never pass', at('https://a.test', { passHeaders: ['Authorization'] })],
  ['One {name...}', { ...at('https://a.test'), operations: { 'get.x': { path: '/{a...}/{b...}' } } }],
  ['has no body', { ...at('https://a.test'), operations: { 'get.x': { body: 'json' } } }],
])('refuses a tool with "%s"', (message, tool) => {
  expect(faultsOf(() => snapshotOf({ tools: { tool } }))).toMatchObject([
    { message: expect.stringContaining(message) },
  ]);
});
