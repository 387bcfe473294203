import { randomBytes } from 'node:crypto';
import { sha256 } from '../../../src/platform/index.js';
import type { TestPawl } from '../../support/pawl.js';
import { scriptsOn } from './subject.js';

export function files(pawl: TestPawl) {
  const { python, node } = scriptsOn(pawl);

  it.each([
    ['Python', python, 'PARAMS = [{"name": "doc", "type": "file"}]\npawl.attach(pawl.params["doc"], "copy")'],
    [
      'Node',
      node,
      "export const PARAMS = [{ name: 'doc', type: 'file' }];\nawait pawl.attach(pawl.params.doc, 'copy');",
    ],
  ])(
    'go into %s and come out whole, though they are larger than its scratch space',
    async (_, script, code) => {
      const body = randomBytes(12 << 20);
      const headers = { authorization: `Bearer ${pawl.key}` };
      const uploaded = await fetch(`${pawl.url}/files?name=doc`, { method: 'POST', body, headers });
      const run = await script(code, { doc: ((await uploaded.json()) as any).id });
      expect(run.error, run.logText).toBeNull();
      const { nodes } = (await pawl.run(run.id, 'files { nodes { name digest } }')).files;
      expect(nodes[1]).toEqual({ name: 'copy', digest: expect.stringContaining(sha256(body)) });
    },
  );
}
