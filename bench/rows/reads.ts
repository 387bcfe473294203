import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { DBOS } from '@dbos-inc/dbos-sdk';
import { applyProject, projectOf } from '../../test/support/project.js';
import { time } from '../measure.js';
import { compareRates, compareTimes, median, type Row } from '../report.js';

const ROUNDS = 5;
const AT_ONCE = 16;

const AGENT = `import { call, output, params } from 'pawl/agent';

const now = params.isTimed ? () => performance.now() : () => 0;
const samples = [];
while (samples.length < (params.reads as number)) {
  const start = now();
  const note = await call('tool.notes.get', { id: samples.length });
  samples.push(now() - start);
  if (note.text !== 'hello') throw new Error('The tool did not answer.');
}
output(samples);
`;

/** Makes so many reads, one after another. Pawl journals each reading of a clock, so they are timed only on request. */
type Reader = (reads: number, isTimed: boolean) => Promise<number[]>;

/** DBOS runs in this process, with no sandbox. */
async function dbosReader(systemDatabaseUrl: string, baseUrl: string): Promise<Reader> {
  const read = DBOS.registerStep(
    async (id: number) => (await fetch(`${baseUrl}/notes/${id}`)).json() as Promise<{ text: string }>,
    { name: 'read' },
  );
  const reader: Reader = async (reads) => {
    const samples: number[] = [];
    while (samples.length < reads) {
      const start = performance.now();
      const note = await read(samples.length);
      samples.push(performance.now() - start);
      if (note.text !== 'hello') throw new Error('The tool did not answer.');
    }
    return samples;
  };
  const workflow = DBOS.registerWorkflow(reader, { name: 'reader' });
  DBOS.setConfig({ name: 'bench', systemDatabaseUrl, logLevel: 'error' });
  await DBOS.launch();
  return workflow;
}

const rateOf = async (reader: Reader, reads: number): Promise<number> =>
  (AT_ONCE * reads * 1000) /
  (await time(() => Promise.all(Array.from({ length: AT_ONCE }, () => reader(reads, false)))));

export const readsRow: Row = {
  name: 'reads',
  async measure({ pawl, scaled, createDatabase }) {
    const tool = createServer((_, response) =>
      response.setHeader('content-type', 'application/json').end('{"text":"hello"}'),
    );
    await once(tool.listen(0, '127.0.0.1'), 'listening');
    const baseUrl = `http://127.0.0.1:${(tool.address() as AddressInfo).port}`;
    const agent = await pawl.deployed({ 'agent.ts': AGENT });
    const get = { method: 'GET', path: '/notes/{id}' };
    const tools = { notes: { type: 'http', http: { baseUrl }, operations: { get } } };
    await applyProject(pawl, projectOf({ tools, agents: { [agent.name]: { tools: ['notes'] } } }));
    const inPawl: Reader = async (reads, isTimed) => {
      const { output, error } = await agent.run({ reads, isTimed }, 'output error { message }');
      if (error) throw new Error(error.message);
      return output;
    };

    const inDbos = await dbosReader(await createDatabase(), baseUrl);
    const [pawlMs, dbosMs, pawlRates, dbosRates]: [number[], number[], number[], number[]] = [[], [], [], []];
    try {
      for (let round = 0; round < ROUNDS; round++) {
        pawlMs.push(...(await inPawl(scaled(1000), true)));
        dbosMs.push(...(await inDbos(scaled(1000), true)));
        pawlRates.push(await rateOf(inPawl, scaled(500)));
        dbosRates.push(await rateOf(inDbos, scaled(500)));
      }
    } finally {
      await DBOS.shutdown();
      tool.close().closeAllConnections();
    }
    const work = `Journaled reads over ${AT_ONCE} runs, against DBOS steps`;
    return [
      compareTimes('A journaled read, one after another, against a DBOS step', [pawlMs, dbosMs], {
        within: 1,
      }),
      compareRates(work, median(pawlRates), median(dbosRates), 2, 'reads'),
    ];
  },
};
