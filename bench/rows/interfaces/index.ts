import { text } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { folderOf } from '../../../test/support/folders.js';
import { time } from '../../measure.js';
import { median, rounded, type Result, type Row } from '../../report.js';
import { FEATURES, type Feature } from './features.js';
import { throughProviders } from './providers.js';
import { command, throughCli, throughGraphql, throughHttp, throughMcp } from './remote.js';
import { Scene } from './scene.js';
import type { Way } from './way.js';

const SAMPLES = { small: 5, large: 3 };
/** An interface may take twice the fastest one's time, and this much more. The CLI may also take the time to start. */
const SLACK_MS = 50;
const MAX_GROWTH = 12;

/** The median of each interface that offers the feature. */
type Times = Map<string, number>;

/** The interfaces take turns. */
async function timesOf(
  { action, title, prepare }: Feature,
  size: number,
  { scene, ways, rounds }: { scene: Scene; ways: Record<string, Way>; rounds: number },
): Promise<Times> {
  const prepared = await prepare(scene, size);
  const offering = Object.entries(ways).filter(([, way]) => way[action]);
  const samples = new Map(offering.map(([name]) => [name, [] as number[]]));
  // The first sample is not counted: it starts the agent's template.
  const turns = [offering.at(-1)!, ...Array.from({ length: rounds }, () => offering).flat()];
  for (const [turn, [name, way]] of turns.entries()) {
    const sample = typeof prepared === 'function' ? await prepared() : prepared;
    const act = way[action] as (...given: unknown[]) => Promise<unknown>;
    let answer: unknown;
    const ms = await time(async () => (answer = await act(...sample.given)));
    if ('check' in sample) await sample.check();
    else if (!isDeepStrictEqual(answer, sample.expected))
      throw new Error(`${title} (${size}): ${name} gave ${JSON.stringify(answer)?.slice(0, 500)}`);
    if (turn > 0) samples.get(name)?.push(ms);
  }
  return new Map([...samples].map(([name, each]) => [name, median(each)]));
}

function resultOf(title: string, size: number, times: Times, startMs: number, tenth?: Times): Result {
  const own = [...times].map(([name, ms]) => (name === 'CLI' ? ms - startMs : ms));
  const fastest = Math.min(...times.values());
  const growth = tenth && Math.max(...[...times].map(([name, ms]) => ms / tenth.get(name)!));
  return {
    work: size === 1 ? title.replace(/#(.*?)s\b/, '1$1') : title.replace('#', size.toLocaleString('en')),
    pawl: `${[...times].map(([name, ms]) => `${name} ${rounded(ms)}`).join(', ')} ms`,
    baseline: times.has('CLI') ? `${rounded(startMs)} ms to start the CLI` : '',
    ratio: `${(Math.max(...own) / fastest).toFixed(1)}x the fastest${growth ? `, ${growth.toFixed(1)}x a tenth` : ''}`,
    target: `at most 2x + ${SLACK_MS} ms${growth ? `, and ${MAX_GROWTH}x` : ''}`,
    met: Math.max(...own) <= 2 * fastest + SLACK_MS && (growth ?? 0) <= MAX_GROWTH,
  };
}

/** Each feature through each interface that offers it, against the fastest of them and against a tenth of the input. */
export const interfaceRows = Object.entries(FEATURES).map(([name, features]): Row => ({
  name: `interfaces-${name}`,
  onRequest: true,
  measure({ scaled, withOwnPawl }) {
    const shared = { PAWL_BLOB_STORE: folderOf() };
    return withOwnPawl(shared, async (pawl, database) => {
      const scene = new Scene(pawl, database);
      const [mcp, providers] = [await throughMcp(pawl), await throughProviders(database, shared)];
      const http = throughHttp(pawl);
      const at = (base: string): Way => ({
        transfer: (agent, params) => http.run!(agent, { ...params, base }),
      });
      const ways = {
        CLI: throughCli(pawl, pawl.admin),
        GraphQL: throughGraphql(pawl, pawl.admin),
        HTTP: http,
        MCP: mcp,
        providers,
        alias: at('https://desk.example.com'),
        tool_url: at(''),
      };
      const results: Result[] = [];
      try {
        for (const feature of features) {
          const { title, sizes } = feature;
          const measure = (size: number, samples: number): Promise<Times> =>
            timesOf(feature, size, { scene, ways, rounds: scaled(samples) });
          const starts: number[] = [];
          while (starts.length < 3) starts.push(await time(() => command(pawl, ['--version'], text)));
          results.push(resultOf(title, sizes[0], await measure(sizes[0], SAMPLES.small), median(starts)));
          const tenth = await measure(sizes[1] / 10, SAMPLES.large);
          results.push(
            resultOf(title, sizes[1], await measure(sizes[1], SAMPLES.large), median(starts), tenth),
          );
        }
        return results;
      } finally {
        scene.close();
        await Promise.all([mcp.close(), providers.close()]);
      }
    });
  },
}));
