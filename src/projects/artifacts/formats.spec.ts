import fc from 'fast-check';
import { stringify } from 'yaml';
import { SAVED_AS, type Files } from '../../../test/support/folders.js';
import {
  EVERY_FIELD,
  faultsOf,
  ORDER_SCHEMA,
  projectOf,
  resourcesOf,
} from '../../../test/support/project.js';
import { hydrateProject, loadProject } from '../index.js';
import { build } from './build.js';
import {
  marshalGraph,
  marshalSchemaBundle,
  marshalSnapshot,
  unmarshalGraph,
  unmarshalSchemaBundle,
} from './formats.js';

const digestOf = (files: Files) => hydrateProject(files).snapshot.digest;
const filesOf = (specs: object, schema: object = ORDER_SCHEMA) =>
  projectOf(specs, { 'order.json': JSON.stringify(schema) });

// A change here changes the digest of every project, or makes stored snapshots unreadable. It takes a new
// format version.
it('encodes each format as it always has', () => {
  const files = projectOf(
    {
      defaults: { model: 'mock/é', policy: 'p' },
      agents: { a: { tools: ['t'], input: { schema: './in.json' } } },
      tools: { t: { type: 'mock', operations: { z: { effects: ['b', 'a'] } } }, s: { type: 'mock' } },
      policies: { p: { execution: { maxTotalCostUsd: 0.03 } } },
    },
    { 'in.json': '{ "type": "object", "required": [] }\n' },
  );
  const { graph, schemas } = loadProject(files);
  const { snapshot, artifacts } = build(graph, 'prod', 'golden/1', schemas);
  expect(artifacts.map(({ payload, ...artifact }) => ({ ...artifact, payload: payload.toString() }))).toEqual(
    [
      {
        formatVersion: 'agentic.dev/graph/v1',
        digest: 'fe7c0665defddc0e3db945b38cf9ba71b073ccd5adf12db5e2324c8eca01e4b4',
        payload:
          '{"agents":{"a":{"constraints":{"requireStructuredOutput":false},"input":{"schema":"./in.json"},' +
          '"model":"mock/é","models":[],"policy":"p","tools":["t"]}},"name":"test",' +
          '"policies":{"p":{"approvals":{"requireAllTools":false,"requiredFor":[]},' +
          '"execution":{"maxTotalCostUsd":0.03,"requireStructuredOutput":false},"hitl":{"interruptOn":{}}}},' +
          '"providers":{"mock":{"type":"mock"}},' +
          '"tools":{"s":{"retry":{"backoff":"exponential","maxAttempts":1},"safety":{},"type":"mock"},' +
          '"t":{"operations":{"z":{"effects":["a","b"],"safety":{}}},' +
          '"retry":{"backoff":"exponential","maxAttempts":1},"safety":{},"type":"mock"}},"workflows":{}}',
      },
      {
        formatVersion: 'agentic.dev/manifest/v1',
        digest: 'f29f69ba17558e78831f98dce6f5a0165e2fc5a3f5476956c585430dbde88f0f',
        payload:
          '[{"closed":false,"operations":[],"tool":"s"},' +
          '{"closed":true,"operations":[{"effects":["a","b"],"name":"z"}],"tool":"t"}]',
      },
      {
        formatVersion: 'agentic.dev/schemabundle/v1',
        digest: '4db11d54f7753a65f9fd6fb6e65bb4e790b1519fbfbfc4fa0e37ccb274c97206',
        payload: String.raw`{"./in.json":"{\"required\":[],\"type\":\"object\"}"}`,
      },
    ],
  );
  const [ofGraph, ofManifest, ofSchemas] = artifacts.map(({ digest }) => digest);
  expect(marshalSnapshot(snapshot)).toBe(
    '{"compilerVersion":"golden/1","environment":"prod","formatVersion":"agentic.dev/snapshot/v1",' +
      `"graphDigest":"${ofGraph}","manifestDigest":"${ofManifest}","schemaBundleDigest":"${ofSchemas}"}`,
  );
  expect(snapshot.digest).toBe('0f937b8a004cc4f6df14c6f4401ff0cedd600775c0cb0483d1a900354b5c8c2e');
  expect(digestOf(filesOf(EVERY_FIELD))).toBe(
    '4842aaaaeede9d7505cd23c0017187a8f5ae53c5e0bc56407c29cd0503b57858',
  );
});

it('keeps the digest through any key order, file layout, comments, line ends and encoding', () => {
  const expected = digestOf(filesOf(EVERY_FIELD));
  const savers = [
    (text: string) => text,
    (text: string) => text.replaceAll('\n', '\r\n'),
    ...Object.values(SAVED_AS),
  ];
  const property = fc.property(fc.gen(), (gen) => {
    const pick = <T>(...choices: T[]) => choices[gen(fc.nat, choices.length - 1)]!;
    const shuffle = <T>(items: T[]) =>
      gen(fc.noBias, fc.shuffledSubarray(items, { minLength: items.length }));
    const reorder = (value: any): any => {
      if (typeof value !== 'object') return value;
      return Array.isArray(value)
        ? value.map(reorder)
        : Object.fromEntries(shuffle(Object.entries(value)).map(([key, item]) => [key, reorder(item)]));
    };
    const [project, ...others] = resourcesOf(EVERY_FIELD) as any[];
    const texts: Record<string, string> = {};
    const write = (path: string, resource: object) => {
      const text = stringify(reorder(resource), {
        indent: pick(2, 4),
        collectionStyle: pick('block', 'flow'),
      });
      texts[path] = `${texts[path] ?? ''}---\n${pick('', '# A comment.\n', '\n')}${text}`;
    };
    const root = pick('project.yaml', 'project.yml');
    for (const resource of shuffle(others))
      write(pick(root, 'a.yaml', 'parts/b.yml', 'parts/deep/c.yaml'), resource);
    write(root, {
      ...project,
      spec: { providers: project.spec.providers, imports: pick(['.'], Object.keys(texts)) },
    });
    texts['order.json'] = JSON.stringify(reorder(ORDER_SCHEMA), null, pick(0, 2));
    const files = Object.entries(texts).map(([path, text]) => [
      path,
      pick<(text: string) => string | Buffer>(...savers)(text),
    ]);
    expect(digestOf(Object.fromEntries(files))).toBe(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 60, endOnFailure: true });
});

it('changes the digest with any one value that is changed or left out', () => {
  const swaps: Record<string, string> = {
    POST: 'PUT',
    fixed: 'exponential',
    openai: 'anthropic',
    approve: 'edit',
    object: 'array',
    integer: 'string',
  };
  function* changesOf(value: any): Generator<any> {
    if (typeof value === 'number') yield* [value + 1, 0];
    else if (typeof value === 'boolean') yield !value;
    else if (typeof value === 'string') yield swaps[value] ?? `${value}x`;
    else {
      for (const key of Object.keys(value)) {
        for (const changed of changesOf(value[key]))
          yield Object.assign(structuredClone(value), { [key]: changed });
        yield Array.isArray(value)
          ? value.filter((_, index) => `${index}` !== key)
          : { ...value, [key]: undefined };
      }
    }
  }
  const original = digestOf(filesOf(EVERY_FIELD));
  const digests: string[] = [];
  const unchanged: any[] = [];
  for (const [specs = {}, schema = {}] of [...changesOf(EVERY_FIELD)]
    .map((specs) => [specs, ORDER_SCHEMA])
    .concat([...changesOf(ORDER_SCHEMA)].map((schema) => [EVERY_FIELD, schema]))) {
    faultsOf(() => {
      const digest = digestOf(filesOf(specs, schema));
      if (digest === original) unchanged.push(specs.policies.main.hitl.interruptOn.shop);
      else digests.push(digest);
    });
  }
  expect(digests.length).toBeGreaterThan(100);
  // The one edit that means nothing: it leaves out a value that is the default.
  expect(unchanged).toEqual([{ description: 'A refund' }]);
  expect(hydrateProject(filesOf(EVERY_FIELD), 'prod').snapshot.digest).not.toBe(original);
});

it('keeps a closed tool, false schemas and zero values through the round trip', async () => {
  const files = projectOf(
    {
      agents: {
        a: {
          description: '',
          input: { schema: false },
          output: { schema: 'never.json' },
          constraints: { timeoutSeconds: 0 },
        },
      },
      tools: {
        shut: { type: 'mock', operations: {} },
        open: { type: 'mock', safety: { sideEffects: false } },
      },
      policies: { p: { execution: { maxTotalCostUsd: 0 }, effects: {} } },
      workflows: {
        w: {
          steps: [{ id: 's', agent: 'a', with: { n: 0, no: false, none: null } }],
          output: { value: null },
        },
      },
    },
    { 'never.json': 'false' },
  );
  const project = loadProject(files);
  expect(unmarshalGraph(marshalGraph(project.graph))).toEqual(project.graph);
  expect(unmarshalSchemaBundle(marshalSchemaBundle(project.schemas))).toEqual({ 'never.json': 'false' });
  const { graph, manifest, validator } = hydrateProject(files);
  expect(graph).toMatchObject({
    agents: { a: { description: '', input: { schema: false }, constraints: { timeoutSeconds: 0 } } },
    tools: { open: { safety: { sideEffects: false } } },
    policies: { p: { execution: { maxTotalCostUsd: 0 }, effects: { permit: [] } } },
    workflows: { w: { steps: [{ with: { n: 0, no: false, none: null } }], output: { value: null } } },
  });
  expect(manifest.map(({ tool, closed }) => [tool, closed])).toEqual([
    ['open', false],
    ['shut', true],
  ]);
  for (const ref of [false, 'never.json'])
    expect(await validator.check(ref, {}, { code: 'NO', name: 'it' })).toHaveLength(1);
  expect([graph.tools.constructor, graph.tools.shut!.operations!.toString]).toEqual([undefined, undefined]);
});
