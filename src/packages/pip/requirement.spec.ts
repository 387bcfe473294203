import { parseRequirement } from './requirement.js';

const VALUES = { python_version: '3.11', python_full_version: '3.11.7', sys_platform: 'linux' };

describe('a Python requirement', () => {
  it.each([
    ['Base_Lib', 'base-lib'],
    ['httpx [socks, http2] >= 0.27, < 1', 'httpx[http2,socks]<1,>=0.27'],
    ['anthropic (>=1.4.0,<2.0.0) ; sys_platform == "linux"', 'anthropic<2.0.0,>=1.4.0'],
    ['a[]==1.*,', 'a==1.*'],
  ])('%s asks for %s', (text, spec) => {
    expect(parseRequirement(text, VALUES)).toMatchObject({ spec, applies: true });
  });

  it.each([
    ['python_version > "3.9"', true],
    ['"3.9" > python_version', false],
    ["python_full_version == '3.11.*'", true],
    ['python_version ~= "3.10"', true],
    ['python_version not  in "3.10 3.11"', false],
    ['"linux" in sys.platform', true],
    ['sys_platform == "a;b" or extra == "web"', false],
    ['sys_platform == "linux" or sys_platform == "win32" and python_version < "3"', true],
    ['(sys_platform == "linux" or sys_platform == "win32") and python_version < "3"', false],
  ])('with the marker %s applies: %s', (marker, applies) => {
    expect(parseRequirement(`a; ${marker}`, VALUES).applies).toBe(applies);
  });

  it.each([
    '',
    '-a',
    'a b',
    'a=1',
    'a>=1 --pre',
    'a==1\nb',
    'a===1\n--pre',
    'a[b',
    'a[b c]',
    'a;',
    'a; system == "linux"',
    'a; constructor == "linux"',
    'a; sys_platform = "linux"',
    'a; sys_platform == "linux',
    'a; (sys_platform == "linux"',
    'a; sys_platform == "linux" or',
    'a; sys_platform == "linux" "more"',
  ])('cannot be %j', (text) => {
    expect(() => parseRequirement(text, VALUES)).toThrow(SyntaxError);
  });
});
