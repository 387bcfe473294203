import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { request } from 'undici';
import { applyProject, projectOf } from '../../test/support/project.js';
import { time } from '../measure.js';
import { compareTimes, type Row } from '../report.js';

const ROUNDS = 5;

/** The agent times its own calls. Each has a side effect, so it is journaled before it is sent and again after. */
const AGENT = `import { call, output, params } from 'pawl/agent';

const samples = [];
while (samples.length < (params.calls as number)) {
  const start = performance.now();
  const answer = await call('tool.notes.add', { text: 'hello' });
  samples.push(performance.now() - start);
  if (answer.stored !== true) throw new Error('The tool did not answer.');
}
output(samples);
`;

export const gatewayRow: Row = {
  name: 'gateway',
  async measure({ pawl, baseline, scaled }) {
    const tool = createServer((incoming, response) => {
      incoming
        .resume()
        .on('end', () => response.setHeader('content-type', 'application/json').end('{"stored":true}'));
    });
    await once(tool.listen(0, '127.0.0.1'), 'listening');
    const baseUrl = `http://127.0.0.1:${(tool.address() as AddressInfo).port}`;
    const agent = await pawl.deployed({ 'agent.ts': AGENT });
    const add = { method: 'POST', path: '/notes', safety: { trusted: true } };
    const tools = { notes: { type: 'http', http: { baseUrl }, operations: { add } } };
    await applyProject(pawl, projectOf({ tools, agents: { [agent.name]: { tools: ['notes'] } } }));

    const direct = async (): Promise<void> => {
      await baseline.store(randomUUID(), 'sending');
      const { body } = await request(`${baseUrl}/notes`, { method: 'POST', body: '{"text":"hello"}' });
      await baseline.store(randomUUID(), JSON.stringify(await body.json()));
    };
    const calls = scaled(400);
    const samples: [number[], number[]] = [[], []];
    try {
      for (let round = 0; round < ROUNDS; round++) {
        const { output, error } = await agent.run({ calls }, 'output error { message }');
        if (error) throw new Error(error.message);
        samples[0].push(...output);
        for (let call = 0; call < calls; call++) samples[1].push(await time(direct));
      }
    } finally {
      tool.close().closeAllConnections();
    }
    return [compareTimes('A tool call, against the direct call and two commits', samples, { within: 2 })];
  },
};
