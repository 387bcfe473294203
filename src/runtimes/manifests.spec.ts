import { parseToml } from './manifests.js';

it.each(['name\u00A0= "a"', 'name =\u00A0"a"', '\u00A0name = "a"', 'name = "a"\u00A0', 'name = [\u00A0"a"]'])(
  'names the no-break space that breaks a TOML file: %#',
  (line) => {
    expect(() => parseToml(`[project]\n${line}\n`, 'pyproject.toml')).toThrow(
      'pyproject.toml, line 2: It holds a no-break space.',
    );
  },
);

it('does not blame one that stands in a string', () => {
  expect(() => parseToml('name = "a\u00A0b" oops', 'pyproject.toml')).toThrow(/Invalid TOML/);
});
