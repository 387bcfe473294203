import { useFrameworks } from './support/frameworks.js';

const { deployed, onWorker } = useFrameworks();

it.each(['ai', '@ai-sdk/openai', '@openai/agents'])('loads %s from a bundle in a warm run', async (name) => {
  const agent = await deployed({
    'agent.ts': `import * as library from '${name}';
import { existsSync } from 'node:fs';
import { output } from 'pawl/agent';
output([Object.keys(library).length > 0, existsSync('/packages/bundle.js')]);`,
  });
  expect(await onWorker('warm', () => agent.run())).toMatchObject({ error: null, output: [true, true] });
});
