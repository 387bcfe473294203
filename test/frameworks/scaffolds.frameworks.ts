import { grant, useRecordingServer } from '../support/gateway.js';
import { useFrameworks } from './support/frameworks.js';
import { say } from './support/refund-desk.js';
import { SCAFFOLDS } from './support/scaffolds.js';

const { pawl, deployed, onWorker } = useFrameworks();

/** It calls the first tool, and then repeats what that said. */
const model = useRecordingServer((request, response) => {
  const [tool] = request.json.tools;
  const weather = /sunny in \w+/.exec(JSON.stringify(request.json))?.[0];
  const call = { name: tool.name ?? tool.function.name, input: { city: 'Oslo' } };
  return say(weather ? `It is ${weather}.` : [call], request, response);
});

/** OpenAI Agents sends traces by default, and says so when they are refused. */
const TRACES_REFUSED = '[non-fatal] Tracing client error 403. Response data is redacted.\n';

it.each(Object.entries(SCAFFOLDS))('a project from %s runs as it is laid out', async (name, files) => {
  const agent = await deployed(files);
  await grant(pawl, agent.name, {
    providers: {
      openai: { type: 'openai', baseUrl: `${model.url}/v1` },
      anthropic: { type: 'anthropic', baseUrl: model.url },
    },
    agent: { model: 'openai/gpt', models: ['anthropic/claude'] },
  });
  expect(await onWorker('cold', () => agent.run())).toMatchObject({
    error: null,
    logText: `It is sunny in Oslo.\n${name.includes('OpenAI Agents') ? TRACES_REFUSED : ''}`,
  });
});
