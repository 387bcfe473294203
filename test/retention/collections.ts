import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentClient } from '../support/client.js';
import type { TestPawl } from '../support/pawl.js';

export const collect = async (pawl: TestPawl, dryRun = false) =>
  (await pawl.must('garbageCollect', { dryRun }, 'report { images blobs bytes runs snapshots deferred }'))
    .report;
export const blobsOf = (pawl: TestPawl) => readdirSync(join(pawl.dataDir, 'blobs')).sort();
export const allowLib = (pawl: TestPawl, version: string) =>
  pawl.must('packageAllow', { runtime: 'PYTHON', specs: [`lib==${version}`] });
export const using = (version: string) => ({
  'agent.py': 'import pawl, lib, helper\npawl.output(lib.VERSION)\n',
  'helper.py': '',
  'requirements.txt': `lib==${version}`,
});

/** The numbers of the versions that have an image, each of which is checked to be whole. */
export async function imagesOf({ client, name }: AgentClient) {
  const pawl = client as TestPawl;
  const versions = await pawl.sql(
    `select version_no, image_ref from pawl.agent_versions
     where image_ref is not null and agent_id = (select id from pawl.agents where name = $1) order by 1`,
    [name],
  );
  const parts = versions
    .flatMap(({ imageRef }) => imageRef.split(':').slice(-2))
    .filter((part) => part !== 'none');
  expect(blobsOf(pawl)).toEqual(expect.arrayContaining(parts));
  return versions.map(({ versionNo }) => versionNo);
}
