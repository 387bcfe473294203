import { setByPython } from './code-survey.js';

it.each([
  ['os.environ["OMP_NUM_THREADS"] = "1"\nLIMIT_MB = 5', ['OMP_NUM_THREADS']],
  ["os.environ.setdefault('TZ', 'UTC')", ['TZ']],
  ['if os.environ["A_B"] == "1": key = os.environ["API_KEY"]', []],
  ['for name in ("A_B", "C_D"):\n    os.environ[name] = "1"', ['A_B', 'C_D']],
  ['os.environ.update(MKL_NUM_THREADS="1")', ['MKL_NUM_THREADS']],
])('finds the variables that are set by %s', (source, names) => {
  expect(setByPython(source)).toEqual(names);
});
