import { folderOf } from '../../test/support/folders.js';
import { EVERY_FIELD, ORDER_SCHEMA, projectOf } from '../../test/support/project.js';
import { collectSchemas, loadProject } from '../projects/index.js';
import { buildAndPersist } from './persistence.js';
import { markSupersededRuns } from './superseded.js';

it('only warns of a literal secret or a missing schema when it builds from a folder, and an empty root captures none', async () => {
  const { graph } = loadProject(projectOf(EVERY_FIELD, { 'order.json': JSON.stringify(ORDER_SCHEMA) }));
  (graph.tools.shop as any).http.headers.Authorization = 'Bearer hunter2';
  const text = JSON.stringify(ORDER_SCHEMA, null, 2);
  expect(collectSchemas(graph, folderOf({ 'order.json': text }))).toEqual({
    schemas: { 'order.json': text },
    warnings: [],
  });
  const save = vi.fn();
  const { digest, warnings } = await buildAndPersist({ save } as any, graph, 'default', 'v', folderOf());
  expect(warnings).toEqual([
    expect.stringContaining('missing'),
    expect.stringContaining('missing'),
    expect.stringContaining('http.headers.Authorization'),
  ]);
  expect(warnings.join()).not.toContain('hunter2');
  expect(save.mock.calls[0][0]).toMatchObject({ digest, schemaBundleDigest: null });
  expect(save.mock.calls[0][1][0].payload.toString()).toContain('Bearer hunter2');
  expect(collectSchemas(graph, '')).toEqual({ schemas: {}, warnings: [] });
});

it('marks superseded runs with one look-up per environment, and leaves alone those that it cannot judge', async () => {
  const currentDigest = vi.fn(async (environment: string) =>
    environment === 'down' ? Promise.reject(new Error('down')) : 'new',
  );
  const runs = [
    ['a', 'old'],
    ['a', 'new'],
    ['a', null],
    ['down', 'old'],
  ].map(([environment, snapshotDigest]) => ({ environment, snapshotDigest }) as any);
  await markSupersededRuns(null, runs);
  await markSupersededRuns({ currentDigest }, runs);
  expect(runs.map(({ superseded }) => superseded)).toEqual([true, false, undefined, undefined]);
  expect(currentDigest).toHaveBeenCalledTimes(2);
});
