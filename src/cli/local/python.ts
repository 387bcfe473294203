import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** The Python of the project's own virtual environment, or else of the one that is active. */
export function findEnvironment(folder: string): string | undefined {
  const { VIRTUAL_ENV, CONDA_PREFIX, CONDA_DEFAULT_ENV } = process.env;
  return [
    join(folder, '.venv'),
    join(folder, 'venv'),
    VIRTUAL_ENV,
    CONDA_DEFAULT_ENV !== 'base' && CONDA_PREFIX,
  ]
    .flatMap((prefix) => (prefix ? join(prefix, 'bin', 'python') : []))
    .find((python) => existsSync(python));
}
