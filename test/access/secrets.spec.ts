import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Keyring, SecretsService } from '../../src/access/index.js';
import { KeyringSettings } from '../../src/access/secrets/keyring.js';
import { Database } from '../../src/platform/database/index.js';
import { readSettings } from '../../src/platform/index.js';
import { codesOf } from '../support/client.js';
import { folderOf } from '../support/folders.js';
import { LOOPBACK, python, runGranted, shopAt, useRecordingServer } from '../support/gateway.js';
import { startPawl, type TestPawl } from '../support/pawl.js';
import { setSecret } from '../support/project.js';

const shop = useRecordingServer();
const [OLD, NEW] = ['o'.repeat(32), 'n'.repeat(32)];
const withKeys = (keys?: string) => ({ worker: false, variables: { PAWL_ENCRYPTION_KEYS: keys } });
const revealed = async (pawl: TestPawl, environment = 'default') =>
  Object.fromEntries(await pawl.get(SecretsService).reveal(environment, ['TOKEN', 'OTHER']));
const listed = async (pawl: TestPawl) => (await pawl.query('{ secrets { nodes { name readable } } }')).nodes;
const rotate = (pawl: TestPawl) => pawl.query('mutation { secretsRotate { rotated unreadable } }');

it('sets, replaces, lists and deletes secrets in one environment, and stores none in the clear', async () => {
  const pawl = await startPawl(withKeys(OLD));
  await pawl.must('environmentCreate', { name: 'other' });
  const value = 'hunter2 é😀\n\0"';
  await setSecret(pawl, 'TOKEN', 'first');
  await setSecret(pawl, 'TOKEN', value);
  await setSecret(pawl, 'TOKEN', 'theirs', { environment: 'other' });
  await pawl.get(SecretsService).put(pawl.get(Database), 'default', 'trigger:1', 'hidden');
  expect(await revealed(pawl)).toEqual({ TOKEN: value });
  expect(await listed(pawl)).toEqual([{ name: 'TOKEN', readable: true }]);
  const stored = await pawl.sql(
    `select encode(decode(split_part(sealed, '.', 2), 'base64'), 'escape') as bytes, * from pawl.secrets`,
  );
  expect(JSON.stringify([stored, await pawl.sql('select * from pawl.changes')])).not.toContain('hunter2');
  await pawl.must('secretDelete', { name: 'TOKEN' });
  expect(codesOf(await pawl.mutate('secretDelete', { name: 'TOKEN' }))).toEqual(['SECRET_NOT_FOUND']);
  expect([await revealed(pawl), await revealed(pawl, 'other')]).toEqual([{}, { TOKEN: 'theirs' }]);
  const { nodes } = await pawl.query('{ changes(subject: "secret:TOKEN") { nodes { action } } }');
  expect(nodes.map(({ action }: any) => action)).toEqual(['secret.deleted', 'secret.set', 'secret.set']);
});

it('refuses a bad name or value, and a key without the scope', async () => {
  const pawl = await startPawl(withKeys(OLD));
  for (const [name, value] of [
    ['trigger:1', 'value'],
    ['1X', 'value'],
    ['X', ''],
    ['X', ' abc\n'],
    ['X', 'x'.repeat(65_537)],
    ['X', 'value\ud800'],
  ]) {
    expect(codesOf(await pawl.mutate('secretSet', { name, value }))).toEqual(['INVALID_INPUT']);
  }
  expect(codesOf(await pawl.mutate('secretSet', { environment: 'nope', name: 'X', value: 'value' }))).toEqual(
    ['ENVIRONMENT_NOT_FOUND'],
  );
  const deployer = await pawl.withScopes(['READ', 'RUN', 'DEPLOY']);
  await expect(setSecret(deployer, 'X', 'x')).rejects.toThrow('FORBIDDEN');
  await expect(deployer.mutate('secretDelete', { name: 'X' })).rejects.toThrow('FORBIDDEN');
  await expect(
    (await pawl.withScopes(['APPLY'])).query('mutation { secretsRotate { rotated } }'),
  ).rejects.toThrow('FORBIDDEN');
});

it('refuses one secret too many, and still replaces those that it has', async () => {
  const pawl = await startPawl(withKeys(OLD));
  await pawl.sql(
    `insert into pawl.secrets select 'default', 'S' || n, '', 'test' from generate_series(1, 1000) as n`,
  );
  expect(codesOf(await pawl.mutate('secretSet', { name: 'MORE', value: 'value' }))).toEqual([
    'LIMIT_EXCEEDED',
  ]);
  await setSecret(pawl, 'S1', 'four');
});

it("does not open a value that was moved to another secret's row, and fails only the calls that need it", async () => {
  const pawl = await startPawl(LOOPBACK);
  await setSecret(pawl, 'TOKEN', 'first');
  await setSecret(pawl, 'OTHER', 'second');
  await pawl.sql(`update pawl.secrets set sealed = (select sealed from pawl.secrets where name = 'TOKEN')`);
  expect(await listed(pawl)).toEqual([
    { name: 'OTHER', readable: false },
    { name: 'TOKEN', readable: true },
  ]);
  const needing = (name: string) => shopAt('', { http: { baseUrl: `${shop.url}?key=env:${name}` } });
  const files = python('pawl.output([attempt(f"tool.{name}.order", {"id": 1}) for name in ("bad", "good")])');
  const { output } = await runGranted(pawl, files, {
    tools: { bad: needing('OTHER'), good: needing('TOKEN') },
  });
  expect(output).toEqual(['SECRET_UNREADABLE', { method: 'GET', url: '/orders/1?key=[masked]' }]);
  expect(shop.lines()).toEqual(['GET /orders/1?key=first']);
});

it('moves every secret to a new key, after which the old one can go', async () => {
  const pawl = await startPawl(withKeys(OLD));
  await setSecret(pawl, 'TOKEN', 'value');
  await pawl.get(SecretsService).put(pawl.get(Database), 'default', 'trigger:1', 'hidden');
  const signing = pawl.get(Keyring).derive('journal');
  expect(pawl.get(Keyring).derive('other').key).not.toEqual(signing.key);

  await pawl.restart(withKeys(NEW));
  expect(await listed(pawl)).toEqual([{ name: 'TOKEN', readable: false }]);
  expect(await revealed(pawl)).toMatchObject({ TOKEN: { code: 'KEY_UNAVAILABLE' } });
  await expect(rotate(pawl)).rejects.toThrow('KEY_UNAVAILABLE');

  await pawl.restart(withKeys(`${NEW}, ${OLD}`));
  expect(pawl.get(Keyring).derive('journal', signing.id)).toEqual(signing);
  expect(pawl.get(Keyring).derive('journal').key).not.toEqual(signing.key);
  expect(await rotate(pawl)).toEqual({ rotated: 2, unreadable: [] });

  await pawl.restart(withKeys(NEW));
  expect(await revealed(pawl)).toEqual({ TOKEN: 'value' });
  expect(await pawl.get(SecretsService).read('default', 'trigger:1')).toBe('hidden');

  await pawl.restart(withKeys(OLD));
  await expect(setSecret(pawl, 'TOKEN', 'stale')).rejects.toThrow('KEY_UNAVAILABLE');
});

it('goes on under a new key once it is told that the old one is lost', async () => {
  const pawl = await startPawl(withKeys(OLD));
  await setSecret(pawl, 'TOKEN', 'value');
  const { currentId } = pawl.get(Keyring);
  await pawl.restart(withKeys(NEW));
  await expect(setSecret(pawl, 'OTHER', 'fresh')).rejects.toThrow(`PAWL_LOST_KEY_IDS=${currentId}.`);

  await pawl.restart({ variables: { PAWL_ENCRYPTION_KEYS: NEW, PAWL_LOST_KEY_IDS: currentId } });
  await pawl.restart(withKeys(NEW));
  await setSecret(pawl, 'OTHER', 'fresh');
  expect(await rotate(pawl)).toEqual({ rotated: 0, unreadable: ['default/TOKEN'] });
});

it('knows the key of a database from before keys were recorded, whoever starts on it first', async () => {
  const pawl = await startPawl({ variables: { PAWL_ENCRYPTION_KEYS: OLD } });
  await runGranted(pawl, python('pawl.output(1)'), {});
  await pawl.sql('drop table pawl.installation_keys');
  await pawl.sql(`delete from pawl.migrations where name like 'InstallationKeys%'`);
  await pawl.restart(withKeys(NEW));
  await expect(setSecret(pawl, 'TOKEN', 'value')).rejects.toThrow('KEY_UNAVAILABLE');
  await pawl.restart(withKeys(OLD));
  await setSecret(pawl, 'TOKEN', 'value');
});

it('keeps a key of its own when it is given none, and goes on reading with it once it is given one', async () => {
  const pawl = await startPawl(withKeys());
  await setSecret(pawl, 'TOKEN', 'value');
  const file = join(pawl.dataDir, 'keys', 'encryption-key');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await revealed(await pawl.sibling())).toEqual({ TOKEN: 'value' });
  const elsewhere = { PAWL_DATA_DIR: folderOf(), PAWL_ENCRYPTION_KEYS: readFileSync(file, 'utf8') };
  expect(await revealed(await pawl.sibling({ variables: elsewhere }))).toEqual({ TOKEN: 'value' });
  await pawl.restart(withKeys(NEW));
  expect(await rotate(pawl)).toEqual({ rotated: 1, unreadable: [] });
});

it('refuses a short key in its setting', () => {
  expect(() => readSettings(KeyringSettings, { PAWL_ENCRYPTION_KEYS: `${NEW},short` })).toThrow(
    '32 characters or more',
  );
});
