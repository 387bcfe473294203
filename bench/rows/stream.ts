import { request } from 'undici';
import { alternate, time } from '../measure.js';
import type { Pawl } from '../pawl.js';
import { compareTimes, type Row } from '../report.js';
import { filesOf, NODE_PRINTS, PYTHON_PRINTS } from '../workloads.js';

const WARM_UP_RUNS = 20;
const PAIRS = [
  { printing: PYTHON_PRINTS, title: 'Python', source: 'import pawl\npawl.emit("hello")\n' },
  {
    printing: NODE_PRINTS,
    title: 'TypeScript',
    source: "import { emit } from 'pawl/agent';\nawait emit('hello');\n",
  },
];

/** It reads on to the end, so that the next sample does not share the machine with this run. */
async function timeToFirstValue({ url, key }: Pawl, agent: string): Promise<number> {
  const start = performance.now();
  const headers = { authorization: `Bearer ${key}`, accept: 'text/event-stream' };
  const { body } = await request(`${url}/agents/${agent}/runs`, { method: 'POST', headers });
  let text = '';
  let elapsed: number | undefined;
  for await (const chunk of body) {
    text += String(chunk);
    if (text.includes('data: "hello"\n\n')) elapsed ??= performance.now() - start;
  }
  if (elapsed === undefined) throw new Error(`The stream had no value: ${text}`);
  return elapsed;
}

/** The baseline here is Pawl's own run of an agent that prints, from its dispatch to its answer. */
export const firstValueRow: Row = {
  name: 'first-value',
  async measure({ pawl, scaled }) {
    const results = [];
    for (const { printing, title, source } of PAIRS) {
      const [printer, emitter] = [
        await pawl.agentFor(printing),
        await pawl.deployed(filesOf({ ...printing, source })),
      ];
      const emit = (): Promise<number> => timeToFirstValue(pawl, emitter.name);
      const print = (): Promise<number> => time(() => pawl.runChecked(printer, printing));
      await alternate(WARM_UP_RUNS, emit, print, 0);
      const samples = await alternate(scaled(60), emit, print);
      results.push(
        compareTimes(`First emitted value over HTTP, beside a run that prints: ${title}`, samples, {
          within: 2,
        }),
      );
    }
    return results;
  },
};
