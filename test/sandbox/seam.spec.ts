import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Duplex } from 'node:stream';
import { Sandbox, type Archive, type SandboxSpec } from '../../src/index.js';
import { granted, LOOPBACK, python, sendJson, shopAt, useRecordingServer } from '../support/gateway.js';
import { usePackageIndex } from '../support/package-index.js';
import { saying, usePawl } from '../support/pawl.js';

const index = usePackageIndex();
const shop = useRecordingServer();
const specs: SandboxSpec[] = [];
const reads: string[] = [];

const counted = (archive: Archive): Archive => ({
  digest: archive.digest,
  read: () => (reads.push(archive.digest), archive.read()),
});
const isArchive = (part: unknown): part is Archive => typeof (part as Archive | null)?.read === 'function';

/** A driver whose sandboxes share no folder and no socket with the server, and whose toolchain has its own name. */
const far = usePawl({ worker: false });
const elsewhere: Sandbox = {
  identify: async (runtime) => `${await far.get(Sandbox).identify(runtime)}-far`,
  async prepare(spec) {
    specs.push(spec);
    const { code, layer } = spec;
    const prepared = await far.get(Sandbox).prepare({
      ...spec,
      code: isArchive(code) ? counted(code) : code,
      layer: isArchive(layer) ? counted(layer) : layer,
    });
    return {
      discard: () => prepared.discard(),
      start: (launch) =>
        prepared.start({
          ...launch,
          onConnection: (socket) =>
            launch.onConnection?.(Duplex.from({ readable: socket, writable: socket })),
        }),
    };
  },
};
const pawl = usePawl(() => ({
  sandbox: elsewhere,
  variables: { ...LOOPBACK.variables, ...index.variables() },
}));

it.each([
  [
    'PYTHON',
    (n: number) => ({ 'agent.py': `import lib, pawl\npawl.output(${n})`, 'requirements.txt': 'lib' }),
  ],
  [
    'NODE',
    (n: number) => ({
      'agent.ts': `import 'lib';\nimport { output } from 'pawl/agent';\noutput(${n});`,
      'package.json': '{"dependencies":{"lib":"1"}}',
    }),
  ],
] as const)('builds and runs %s elsewhere, and sends only the code of an edit', async (runtime, files) => {
  if (runtime === 'PYTHON') index.wheel('lib', '1.0.0');
  else index.tarball('lib', '1.0.0');
  await pawl.must('packageAllow', { runtime, specs: ['lib'] });
  const agent = await pawl.deployed(files(1));
  expect(await agent.run()).toMatchObject({ output: 1 });

  reads.length = 0;
  await agent.deploy(files(2));
  for (const _ of [1, 2]) expect(await agent.run()).toMatchObject({ output: 2 });
  const { imageRef } = (await agent.read('activeVersion { imageRef }')).activeVersion;
  expect(imageRef).toContain('-far:');
  expect(reads).toEqual([imageRef.slice(-64)]);

  const texts: string[] = [];
  JSON.stringify(specs, (_, value) => (typeof value === 'string' && texts.push(value), value));
  expect(texts.filter((text) => text.startsWith('/') && text !== '/work')).toEqual([]);
});

it('serves the gateway over a plain stream', async () => {
  shop.handle = (_, response) => sendJson(response, 'noted');
  const code = python('pawl.output(pawl.call("tool.shop.note", {}))');
  const agent = await granted(pawl, code, { tools: { shop: shopAt(shop.url) } });
  expect(await agent.run()).toMatchObject({ output: 'noted' });
});

it('builds an image again whose blob is lost before the driver has read it', async () => {
  const agent = await pawl.deployed(saying('found'));
  const { imageRef } = (await agent.read('activeVersion { imageRef }')).activeVersion;
  rmSync(join(pawl.dataDir, 'blobs', imageRef.slice(-64)));
  expect(await agent.run()).toMatchObject({ output: 'found' });
});
