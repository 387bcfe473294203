import fc from 'fast-check';
import { HandBack } from '../../src/platform/queue/index.js';
import { Sandbox } from '../../src/sandbox/index.js';
import {
  GATED_RUN,
  granted,
  journalOf,
  LOOPBACK,
  resume,
  sendJson,
  useRecordingServer,
} from '../support/gateway.js';
import { useModelServer } from '../support/model-server.js';
import { usePawl } from '../support/pawl.js';
import { insistOnWarm } from '../support/warm.js';
import { countCalls, filesOf, programs, PYTHON, TYPESCRIPT } from './programs.js';

// RESUME_PROGRAMS and RESUME_SEED try more of them, or others.
const SAMPLE = {
  numRuns: Number(process.env.RESUME_PROGRAMS ?? 3),
  seed: Number(process.env.RESUME_SEED ?? 5),
};

const pawl = usePawl(LOOPBACK);
const vendor = useModelServer();
const shop = useRecordingServer();

interface Trial {
  start: 'warm' | 'cold';
  /** The request, by its order of arrival, whose answer the sandbox does not live to get. */
  lostAt: number | 'each';
  requests: { id: number; saw: string; serial: number }[];
  kill?: () => void;
}
const trials = new Map<string, Trial>();
let starting: Trial['start'];
let serial = 0;

beforeAll(() => {
  const sandbox = pawl.get(Sandbox);
  const prepareAny = sandbox.prepare.bind(sandbox);
  insistOnWarm(pawl);
  const prepare = sandbox.prepare.bind(sandbox);
  sandbox.prepare = async (spec) => {
    // A principal's first sandbox is a cold one.
    const prepared = await (starting === 'cold'
      ? prepareAny({ ...spec, principal: `alone ${Math.random()}` })
      : prepare(spec));
    return {
      discard: () => prepared.discard(),
      start(launch) {
        const killing = new AbortController();
        const trial = trials.get((launch.params as any)?.run);
        if (trial) trial.kill = () => killing.abort(new HandBack('The sandbox was lost.'));
        launch.signal?.addEventListener('abort', () => killing.abort(launch.signal!.reason));
        return prepared.start({ ...launch, signal: killing.signal });
      },
    };
  };
});

beforeEach(() => {
  shop.handle = vendor.handle = ({ json }, response) => {
    const trial = trials.get(json.run)!;
    const request = { ...json, serial: ++serial };
    if (trial.lostAt === 'each' || trial.lostAt === trial.requests.length) trial.kill!();
    trial.requests.push(request);
    setTimeout(() => sendJson(response, { serial: request.serial }), json.ms);
  };
});

const operations = {
  read: { method: 'POST', path: '/read', safety: { sideEffects: false } },
  note: { method: 'POST', path: '/note', safety: { trusted: true } },
  refund: { method: 'POST', path: '/refund' },
};

const listsIn = (value: unknown): unknown[][] =>
  Array.isArray(value) ? [value, ...value.flatMap(listsIn)] : [];

describe.each([
  ['Python', PYTHON],
  ['TypeScript', TYPESCRIPT],
])('a generated %s agent', (_, language) => {
  it.each(fc.sample(programs, SAMPLE).map((program, number) => [number, program] as const))(
    'sees what it saw before, wherever it is interrupted: program %i',
    async (number, program) => {
      const files = filesOf(program, language);
      const tools = { shop: { type: 'http', http: { baseUrl: shop.url }, operations } };
      const agent = await granted(pawl, files, { ...vendor.granting(), tools });
      const calls = countCalls(program);

      async function attempt(start: Trial['start'], lostAt: Trial['lostAt']) {
        const [name, trial] = [`${agent.name} ${start} ${lostAt}`, { start, lostAt, requests: [] } as Trial];
        trials.set(name, trial);
        let run = await agent.run({ run: name }, `${GATED_RUN} attempt`);
        while (run.status === 'SUSPENDED') run = await resume(pawl, run);
        const about = `program ${number}, ${start}, lost at ${lostAt}\n${Object.values(files).join()}`;
        const journal = await journalOf(pawl, run.id);
        expect({
          about,
          error: run.error,
          wasResumed: (await pawl.run(run.id, 'attempt')).attempt > 1,
          anew: journal.filter(({ detail }) => detail.anew),
          sent: trial.requests.map(({ id }) => id).sort((a, b) => a - b),
        }).toEqual({ about, error: null, wasResumed: true, anew: [], sent: [...Array(calls).keys()] });

        // The last attempt's output holds what each request did, and right after that the answer to that request.
        for (const { saw, serial } of trial.requests) {
          const before = JSON.parse(saw);
          const trace = listsIn(run.output).find(([block]) => block === before[0])!;
          expect(trace.slice(0, before.length)).toEqual(before);
          expect([trace[before.length]].flat().at(-1)).toEqual({ serial });
        }
      }

      for (starting of ['warm', 'cold'] as const)
        await Promise.all(
          [...Array(calls).keys(), 'each' as const].map((lostAt) => attempt(starting, lostAt)),
        );
    },
  );
});
