import { findMarkers, merge } from '../../dashboard/src/editor/merge.js';

type Texts = Record<string, string>;
const filesOf = (texts: Texts) =>
  Object.entries(texts).map(([path, content]) => ({ path, content, base64: path.endsWith('.bin') }));

function merged(base: Texts, mine: Texts, theirs: Texts) {
  const { files, unmerged } = merge(filesOf(base), filesOf(mine), filesOf(theirs), 'v2');
  const lines = findMarkers(files.map((file) => [file.path, file])).map(({ line }) => line);
  return { texts: Object.fromEntries(files.map(({ path, content }) => [path, content])), unmerged, lines };
}

it("takes each side's new, changed and deleted files", () => {
  expect(merged({ a: '1', b: '1', c: '1' }, { a: '2', c: '1', d: '1' }, { a: '1', b: '1', e: '1' })).toEqual({
    texts: { a: '2', d: '1', e: '1' },
    unmerged: [],
    lines: [],
  });
});

it('merges lines across a change of line ends, and marks those that both sides changed', () => {
  expect(merged({ a: '1\n2\n3\n' }, { a: 'x\n2\nmine\n' }, { a: '1\r\n2\r\ntheirs\r\n' })).toMatchObject({
    texts: { a: 'x\r\n2\r\n<<<<<<< Yours\r\nmine\r\n=======\r\ntheirs\r\n>>>>>>> v2\r\n' },
    lines: [3],
  });
});

it('names the files that have no lines to merge, and deletes none of them', () => {
  const [base, mine] = [
    { a: '1', b: '1', 'c.bin': 'AAAA' },
    { a: '2', 'c.bin': 'AAAB' },
  ];
  expect(merged(base, mine, { b: '2', 'c.bin': 'AAAC' })).toMatchObject({
    texts: { a: '2', b: '2', 'c.bin': 'AAAB' },
    unmerged: ['a', 'c.bin', 'b'],
  });
});
