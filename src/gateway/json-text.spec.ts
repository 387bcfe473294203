import fc from 'fast-check';
import { membersOf, quoteLargeIntegers } from './json-text.js';

it('finds a member by its name, whatever its value and its neighbours hold', () => {
  fc.assert(
    fc.property(fc.json(), fc.string(), (value, text) => {
      const json = `{"a": ${JSON.stringify(`"wanted": ${text}\\`)}, "b": ["wanted", 1], "wanted" : ${value}, "c": {"wanted": {"wanted": 1}}}`;
      expect(
        [...membersOf(json, ['wanted'])].map(({ start, end, depth }) => [json.slice(start, end), depth]),
      ).toEqual([
        [value, 1],
        ['{"wanted": 1}', 2],
      ]);
    }),
    { seed: 1 },
  );
});

it('quotes the integers that a float would round, and nothing else', () => {
  const others = '9007199254740991, 0.12345678901234567, "\\" 12345678901234567891"';
  expect(quoteLargeIntegers(`[-9007199254740993, ${others}]`)).toBe(`["-9007199254740993", ${others}]`);
});
