import { withRequirement } from '../../dashboard/src/editor/requirements.js';
import { textOf } from '../../dashboard/src/editor/source-file.js';

const httpx = { name: 'httpx', version: '0.28.1' };

it.each([
  ['', 'httpx==0.28.1\n'],
  ['rich', 'rich\nhttpx==0.28.1\n'],
  ['# pins\r\nhttpx-sse\r\n', '# pins\r\nhttpx-sse\r\nhttpx==0.28.1\r\n'],
  ['\ufeffHTTPX >= 0.20, < 1  # why\r\n', '\ufeffHTTPX==0.28.1  # why\r\n'],
  ['httpx[http2]~=0.27 ; python_version > "3"\n', 'httpx[http2]==0.28.1 ; python_version > "3"\n'],
])('pins a picked package in %j', (before, after) => {
  expect(withRequirement('PYTHON', before, httpx)).toBe(after);
});

it('adds a dependency and keeps the rest of package.json, or says that it cannot be read', () => {
  const zod = { name: 'zod', version: '4.1.0' };
  expect(
    JSON.parse(withRequirement('NODE', '\ufeff{"type": "module", "dependencies": {"ms": "2"}}', zod)),
  ).toEqual({
    type: 'module',
    dependencies: { ms: '2', zod: '4.1.0' },
  });
  expect(() => withRequirement('NODE', '{,}', zod)).toThrow('not valid JSON');
});

it('reads a file that was saved as UTF-16, and no other bytes', () => {
  const read = (bytes: Buffer) =>
    textOf({ path: 'requirements.txt', content: bytes.toString('base64'), base64: true });
  const utf16 = () => Buffer.from('\ufeffrich\r\n', 'utf16le');
  expect([read(utf16()), read(utf16().swap16()), read(Buffer.from([0xff, 0]))]).toEqual([
    'rich\r\n',
    'rich\r\n',
    null,
  ]);
});
