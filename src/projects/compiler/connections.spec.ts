import { faultsOf, projectOf, type ProjectSpecs } from '../../../test/support/project.js';
import { compareSnapshots } from '../plan/compare.js';
import { hydrateProject, loadProject } from './compile.js';

const URL = 'postgres://me@db.example.com/shop';
const database = (postgres: object = {}, statement = 'select :id') => ({
  type: 'postgres',
  postgres: { url: URL, ...postgres },
  operations: { one: { statement } },
});
const shop = {
  type: 'http',
  http: { baseUrl: 'https://shop.example.com' },
  operations: { 'post.refund': {} },
};
const messagesOf = (specs: ProjectSpecs) =>
  faultsOf(() => loadProject(projectOf(specs))).map(({ message }) => message);
const severitiesOf = (before: ProjectSpecs, after: ProjectSpecs) =>
  compareSnapshots(hydrateProject(projectOf(before)), hydrateProject(projectOf(after))).map(
    ({ severity }) => severity,
  );

describe('a postgres tool', () => {
  it.each([
    [database({ url: 'env:DATABASE_URL' }), 'password: env:NAME'],
    [database({ url: 'postgres://me:hunter2@db.example.com/shop' }), 'password: env:NAME'],
    [database({ url: 'postgres://me@%2Frun%2Fpostgresql/shop' }), 'user@host'],
    [database({ url: `${URL}?host=/run/postgresql` }), 'only sslmode'],
    [database({ url: `${URL}?sslmode=require&sslrootcert=ca.pem` }), 'only sslmode'],
    [database({ password: 'hunter2' }), 'must be env:NAME'],
    [database({ ca: 'ca.pem' }), 'certificate itself'],
    [database({}, 'select $1'), 'Name each parameter'],
    [database({}, 'copy notes to stdout'), 'Write a SELECT'],
    [database({}, 'commit; delete from notes'), 'one statement'],
  ])('is refused for a fault of its own: %#', (db, advice) => {
    const messages = messagesOf({ tools: { db } });
    expect(messages).toEqual([expect.stringContaining(advice)]);
    expect(messages.join()).not.toContain('hunter2');
  });

  it('takes a semicolon or a dollar in a string, a comment or at the end', () => {
    expect(messagesOf({ tools: { db: database({}, `select ';$1', $$ a; b $$; -- so; on`) } })).toEqual([]);
  });

  it.each([
    database({ url: `${URL}?sslmode=disable` }),
    database({ password: 'env:ROOT' }),
    database({}, 'select :id, 2'),
  ])('is a HIGH risk to change: %#', (db) => {
    expect(severitiesOf({ tools: { db: database() } }, { tools: { db } })).toEqual(['HIGH']);
  });
});

describe('an overlay', () => {
  const specs = (overrides: object) => ({
    providers: { ai: { type: 'openai' }, mock: { type: 'mock' } },
    tools: {
      shop,
      db: database({ password: 'env:DB' }),
      crm: { type: 'mcp', mcp: { url: 'https://crm.example.com' } },
    },
    environments: { staging: { overrides } },
  });

  it('moves tools and providers in its own environment alone', () => {
    const files = projectOf(
      specs({
        tools: {
          shop: { http: { baseUrl: 'https://shop.test' } },
          db: { postgres: { url: 'postgres://me@db.test/shop' } },
          crm: { mcp: { url: 'https://crm.test' } },
        },
        providers: { models: { ai: { baseUrl: 'https://ai.test/v1' } } },
      }),
    );
    expect(loadProject(files, 'staging').graph).toMatchObject({
      providers: { ai: { type: 'openai', baseUrl: 'https://ai.test/v1' } },
      tools: {
        shop: { http: { baseUrl: 'https://shop.test', alias: shop.http.baseUrl } },
        db: { postgres: { url: 'postgres://me@db.test/shop', password: 'env:DB' } },
        crm: { mcp: { url: 'https://crm.test' } },
      },
    });
    expect(hydrateProject(files).snapshot).toEqual(hydrateProject(projectOf(specs({}))).snapshot);
  });

  it.each([
    [{ tools: { shpo: {} } }, 'no Tool "shpo"'],
    [{ tools: { shop: { mcp: { url: 'https://a.test' } } } }, 'nothing for a tool of type http'],
    [{ providers: { models: { ia: { baseUrl: 'https://a.test' } } } }, '"ia" is not under'],
    [{ providers: { models: { mock: { baseUrl: 'https://a.test' } } } }, 'nothing for a mock'],
  ])('may not move what is not there: %j', (overrides, advice) => {
    expect(messagesOf(specs(overrides))).toEqual([expect.stringContaining(advice)]);
  });
});

describe('a gate on one operation', () => {
  const REFUND = 'tool.shop.post.refund';
  const gated = (interruptOn: object) => ({ tools: { shop }, policies: { main: { hitl: { interruptOn } } } });
  const only = (...allowedDecisions: string[]) => ({ allowedDecisions });

  it('has to name an operation that exists', () => {
    expect(messagesOf(gated({ 'tool.shop.post.refnud': true }))).toEqual([
      expect.stringContaining('no operation'),
    ]);
  });

  it.each([
    ['LOW', {}, { [REFUND]: true }],
    ['HIGH', {}, { [REFUND]: only('edit') }],
    ['HIGH', { shop: only('reject') }, { shop: only('reject'), [REFUND]: true }],
    ['HIGH', { shop: only('edit'), [REFUND]: only('reject') }, { shop: only('edit') }],
  ])('is a %s risk from %j to %j', (severity, before, after) => {
    expect(severitiesOf(gated(before), gated(after))).toEqual([severity]);
  });
});

describe('http.auth', () => {
  const OAUTH2 = {
    type: 'oauth2',
    tokenUrl: 'https://id.example.com/token',
    clientId: 7,
    clientSecret: 'env:CLIENT',
  };
  const APP = { type: 'githubApp', appId: 1, installationId: 2, privateKey: 'env:KEY' };
  const withAuth = (auth?: object, headers?: object) => ({
    tools: { shop: { ...shop, http: { ...shop.http, auth, headers } } },
  });

  it.each([
    [withAuth({ type: 'basic', username: 'hunter2' }), 'must be env:NAME'],
    [withAuth({ ...OAUTH2, refreshToken: 'hunter2' }), 'must be env:NAME'],
    [withAuth({ ...OAUTH2, params: { password: 'hunter2' } }), 'looks like a secret'],
    [withAuth({ ...OAUTH2, tokenUrl: 'https://id.example.com/?secret=hunter2' }), 'looks like a secret'],
    [withAuth({ ...OAUTH2, clientSecret: undefined }), 'needs a clientSecret'],
    [withAuth({ ...APP, permissions: {} }), 'Name a permission'],
    [withAuth(APP, { Authorization: 'env:TOKEN' }), 'http.auth sets this header'],
  ])('is refused for a fault of its own: %#', (specs, advice) => {
    expect(messagesOf(specs)).toEqual([expect.stringContaining(advice)]);
    expect(messagesOf(specs).join()).not.toContain('hunter2');
  });

  it('is a HIGH risk to add or to change', () => {
    expect(severitiesOf(withAuth(), withAuth(OAUTH2))).toEqual(['HIGH']);
    expect(severitiesOf(withAuth(OAUTH2), withAuth({ ...OAUTH2, scopes: ['admin'] }))).toEqual(['HIGH']);
  });

  it('gets its tokens where an overlay says', () => {
    const overrides = { tools: { shop: { http: { auth: { tokenUrl: 'https://id.test' } } } } };
    const environments = { staging: { overrides } };
    expect(
      loadProject(projectOf({ ...withAuth(OAUTH2), environments }), 'staging').graph.tools.shop,
    ).toMatchObject({
      http: { ...shop.http, auth: { tokenUrl: 'https://id.test', clientId: '7' } },
    });
    expect(messagesOf({ ...withAuth(APP), environments })).toEqual([
      expect.stringContaining('without oauth2'),
    ]);
  });
});
