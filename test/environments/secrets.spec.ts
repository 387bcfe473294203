import { SecretsService } from '../../src/access/index.js';
import { cliOf } from '../support/cli.js';
import { codesOf } from '../support/client.js';
import { folderOf } from '../support/folders.js';
import { usePawl } from '../support/pawl.js';

const pawl = usePawl();
const stored = (name: string) => pawl.get(SecretsService).read('default', name);
const send = (text: string) => pawl.mutate('secretsImport', { text }, 'added replaced skipped');

it.each([
  ['A=plain-value', 'plain-value'],
  ['\uFEFF# A comment\r\n  \r\nexport A = spaced out  # why\r\n', 'spaced out'],
  ['A="a # b" # why', 'a # b'],
  [`A='a#$B\${C}\\n"'`, 'a#$B${C}\\n"'],
  ['A="one\\ntwo \\"q\\" \\\\"', 'one\ntwo "q" \\'],
  ['A="-----BEGIN\r\nB=c\r\n-----END"\r\n', '-----BEGIN\nB=c\n-----END'],
  ['A=pa$$w=rd==\nA=pa$$w=rd==', 'pa$$w=rd=='],
  ['A={"json": "é"}', '{"json": "é"}'],
])('imports %j', async (text, value) => {
  expect(codesOf(await send(text))).toEqual([]);
  expect(await stored('A')).toBe(value);
});

it.each([
  'B=hush#hush',
  'B=${HUSH}/hush',
  'B=$OTHER',
  'B="C:\\hush"',
  'B="hush',
  'B="hush"hush',
  'B=“hush”',
  'B: hush',
  'MY-KEY=hush',
  'hush',
  'FIRST=hush-again',
  `${'N'.repeat(200)}=hush`,
])('stores nothing from a file with %j, and names the line alone', async (line) => {
  const { userErrors } = await send(`FIRST=fine\n${line}\n`);
  expect(userErrors).toMatchObject([{ code: 'INVALID_INPUT', line: 2 }]);
  expect(userErrors[0].message).not.toMatch(/hush/i);
  expect(await stored('FIRST')).toBeNull();
});

it('says what the command added, replaced and skipped, from a file that PowerShell wrote', async () => {
  await send('OLD=before');
  const cwd = folderOf({
    '.env': Buffer.from('\uFEFFOLD=after\r\nNEW=value\r\nDEBUG=1\r\nNONE=\r\n', 'utf16le'),
  });
  const { stdout } = await cliOf(pawl).run(['secrets', 'import'], { cwd });
  expect(stdout).toMatch(/^Added: NEW\nReplaced: OLD\nSkipped.*: DEBUG, NONE\n$/);
  expect([await stored('OLD'), await stored('DEBUG')]).toEqual(['after', null]);
});

it.each([
  'TOK="made-up"',
  'export TOK=made-up',
  '# Keys\nA=b\nTOK = made-up',
  'OTHER_KEY=made-up',
  '"made-up"',
])('does not store %j as a value, unless it is told to', async (value) => {
  expect(codesOf(await pawl.mutate('secretSet', { name: 'TOK', value }))).toEqual(['INVALID_INPUT']);
  await pawl.must('secretSet', { name: 'TOK', value, verbatim: true });
  expect(await stored('TOK')).toBe(value);
});

it.each(['QUJDRA==', 'AB_CD==', 'Server=db;Password=x', 'JSESSIONID=abc', '{"a":"b"}'])(
  'stores %j, which is no such line',
  async (value) => {
    await pawl.must('secretSet', { name: 'TOK', value });
    expect(await stored('TOK')).toBe(value);
  },
);
