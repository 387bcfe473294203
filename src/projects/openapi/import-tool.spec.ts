import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { projectOf } from '../../../test/support/project.js';
import { hydrateProject } from '../compiler/compile.js';
import { Description } from './description.js';
import { importTool, pickEndpoints } from './import-tool.js';

const PETS = readFileSync(new URL('../../../test/cli/samples/pets.openapi.yaml', import.meta.url), 'utf8');

function imported(text: string, ...picks: string[]) {
  const description = new Description(text, 'api.yaml');
  const result = importTool(description, pickEndpoints(description, picks), 'pets');
  return { ...result, spec: parse(result.yaml).spec };
}
const changed = (change: (root: any) => unknown) => {
  const root = parse(PETS);
  change(root);
  return JSON.stringify(root);
};

it('writes the routes, the way of signing in and effects, and trusts nothing', () => {
  const { spec, yaml, secrets, notes } = imported(PETS, '*');
  expect(spec).toMatchObject({
    http: {
      baseUrl: 'https://eu.pets.example.com/v1',
      headers: { 'X-Api-Key': 'env:PETS_API_KEY' },
      passHeaders: ['shop-id'],
    },
    operations: {
      'pets.list': { method: 'GET', path: '/pets', effects: ['pets.read'] },
      'pets.rename': { method: 'PATCH', path: '/pets/{path_name}', effects: ['pets.write'] },
      'put.pets.name': { method: 'PUT', path: '/pets/{name}' },
      order: { body: 'form' },
    },
  });
  expect(yaml).not.toMatch(/trusted|Rex/);
  expect(secrets).toEqual(['PETS_API_KEY']);
  expect(notes).toEqual([
    expect.stringMatching(/^put.pets.name.*image\/png/),
    expect.stringMatching(/^order.*pattern/),
  ]);
  expect(
    imported(
      changed(() => undefined),
      '*',
    ).yaml,
  ).toBe(yaml);
});

it.each([
  ['pets.list', { limit: 99, kinds: 'cat,dog' }, true],
  ['pets.list', { limit: 100 }, false],
  ['pets.list', { admin: true }, false],
  ['pets.create', { name: 'a', mood: null, mother: { name: 'b', mood: 'no', mother: null } }, true],
  ['pets.create', { name: 'a', mother: {} }, false],
  ['pets.create', {}, false],
  ['pets.rename', { path_name: 'a', name: 'b' }, true],
  ['pets.rename', { path_name: 'a', reset: true }, true],
  ['pets.rename', { path_name: 'a', reset: false }, false],
  ['pets.rename', { path_name: 'a', name: 'b', owner: 'c' }, false],
  ['order', { amount: 1, 'metadata[a]': 'b' }, true],
  ['order', { 'metadata[a]': 'b' }, false],
])('lets %s take %j: %s', async (name, args, passes) => {
  const { graph, validator } = hydrateProject(projectOf({ tools: { pets: imported(PETS, name).spec } }));
  const faults = await validator.check(graph.tools.pets!.operations![name]!.schema, args, {
    code: '',
    name: '',
  });
  expect(faults.length === 0).toBe(passes);
});

it('reads OpenAPI 3.1, and signs in with OAuth', () => {
  const text = changed((root) => {
    root.openapi = '3.1.0';
    root.security = [{ key: ['read'] }];
    root.components.securitySchemes.key = {
      type: 'oauth2',
      flows: { clientCredentials: { tokenUrl: '/token' } },
    };
    root.components.schemas.Pet.properties.mood = { type: ['number', 'null'], exclusiveMinimum: 0 };
  });
  expect(imported(text, 'POST /pets').spec).toMatchObject({
    http: { auth: { type: 'oauth2', tokenUrl: 'https://eu.pets.example.com/token', scopes: ['read'] } },
    operations: {
      'pets.create': { schema: { properties: { mood: { type: ['number', 'null'], exclusiveMinimum: 0 } } } },
    },
  });
});

it('picks by tag and by pattern, and names what it leaves out', () => {
  expect(imported(PETS, 'tag:Pets', 'pets/c*').operations).toEqual(['pets.list', 'pets.create']);
  const text = changed((root) => (root.components.schemas.Pet = { $ref: 'pet.yaml' }));
  expect(imported(text, 'tag:pets')).toMatchObject({
    operations: ['pets.list'],
    notes: [expect.stringMatching(/^pets.create is left out.*another file, pet.yaml/)],
  });
});

it.each([
  ['swagger: "2.0"', /Swagger 2/],
  ['openapi: 3.2.0', /This is OpenAPI 3.2.0/],
  ['<html></html>', /no "openapi" field/],
  ['{"openapi": "3.0.0",', /neither JSON nor YAML/],
  ['openapi:\u00A03.1.0\npaths: {}', /no-break space/],
  ['openapi: 3.1.0\nwebhooks: {}', /no operation/],
  [changed((root) => (root.paths['/pets'].post.parameters[0].in = 'Header')), /"Shop-Id" needs/],
  [
    changed((root) => (root.components.schemas.Pet.properties.name.maxLength = '9')),
    /maxLength must be integer/,
  ],
  [changed((root) => (root.servers = [{ url: '/v1' }])), /--base-url/],
  [changed((root) => (root.paths['/pets'].post.operationId = 'pets/craete')), /pets\/craete/],
  [changed((root) => (root.components.schemas.Pet = { $ref: '#/components/schemas/Pet' })), /circle/],
  [PETS.replace('    Pet:', '    Pet: &pet').replace(/mother: .*/, 'mother: *pet'), /holds itself/],
])('refuses what it cannot read: %#', (text, message) => {
  expect(() => imported(text, 'pets/create')).toThrow(message);
});

it("lets the read of a GitHub repository's contents list its root too", () => {
  const parameters = [
    { name: 'path', in: 'path', required: true, 'x-multi-segment': true, schema: { type: 'string' } },
  ];
  const text = changed((root) => {
    root.info.title = 'GitHub v3 REST API';
    root.paths = {
      '/repos/{owner}/{repo}/contents/{path}': { get: { operationId: 'repos/get-content', parameters } },
    };
  });
  const { operations } = imported(text, '*').spec;
  expect(operations).toMatchObject({
    'repos.get-content': { path: '/repos/{owner}/{repo}/contents/{path...}' },
    'repos.get-content.root': { path: '/repos/{owner}/{repo}/contents' },
    'repos.get-content.root.by-id': { path: '/repositories/{repository_id}/contents' },
  });
  expect(operations['repos.get-content.root'].schema.properties).not.toHaveProperty('path');
});
