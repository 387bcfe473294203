import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { usePackageIndex } from '../support/package-index.js';
import { usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';
import { insistOnWarm, IS_WARM } from '../support/warm.js';
import { condaWheels } from './support/conda-wheels.js';
import { PANDAS_SPECS } from './support/packages.js';

const index = usePackageIndex();
const pawl = usePawl(() => ({ variables: index.variables() }));

it('loads pandas anew, native parts and all, for a warm run that has changed one of its variables', async () => {
  for (const path of await condaWheels(PANDAS_SPECS)) {
    const file = basename(path);
    const [name, version] = file.split('-') as [string, string];
    index.add({ name: name.toLowerCase().replace(/[_.]+/g, '-'), version, file, bytes: readFileSync(path) });
  }
  await pawl.must('packageAllow', { runtime: 'PYTHON', specs: PANDAS_SPECS });
  insistOnWarm(pawl);
  const agent = await pawl.deployed({
    'requirements.txt': PANDAS_SPECS.join('\n'),
    'agent.py': `import os, pawl
getattr(os, "environ").update(pawl.params)
import pandas as pd
days = pd.Series(pd.date_range("1970-01-01", periods=1)).to_json()
pawl.output([${IS_WARM.python}, pd.options.mode.copy_on_write, days])`,
  });
  // The version names the module only once a template has held it.
  await until(async () => {
    const run = await agent.run({ PANDAS_COPY_ON_WRITE: '1' });
    expect(run).toMatchObject({ error: null, output: [true, true, '{"0":0}'] });
    const { version } = await agent.read('version(number: 1) { leftToRuns { reason } }');
    return JSON.stringify(version.leftToRuns).includes('PANDAS_COPY_ON_WRITE, which the run has changed');
  }, 120_000);
});
