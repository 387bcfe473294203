import { execFile } from 'node:child_process';
import type { RequestListener, ServerResponse } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { applyProject, projectOf } from '../../test/support/project.js';
import { PYTHON_PREFIX } from '../packages.js';
import { percentile, rounded, spread, type Row } from '../report.js';

const STREAMS = 300;
const TOKEN_MS = 40;
const TOKENS = 250;
/** While the last readers are starting and the first are ending, the machine is busy with that. */
const QUIET_MS = 1000;

/**
 * Each token is the time at which it was sent. No SDK parses it, which would cost both sides alike. The clock is the C
 * library's, since Pawl journals each reading of Python's, and only the measuring needs one for every token.
 */
const READER = `import ctypes, json, os, urllib.request

libc, now = ctypes.CDLL(None), (ctypes.c_long * 2)()

body = json.dumps({"model": "gpt", "stream": True, "messages": [{"role": "user", "content": "Count."}]})
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
delays = []
for line in urllib.request.urlopen(urllib.request.Request(url, body.encode(), {"content-type": "application/json"})):
    if b'"delta"' in line:
        libc.clock_gettime(0, now)
        delays.append(round(now[0] * 1000 + now[1] / 1e6 - float(json.loads(line[6:])["choices"][0]["delta"]["content"]), 2))
print(json.dumps(delays))
`;

async function speak(response: ServerResponse, startMs: number): Promise<void> {
  const head = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model: 'gpt' };
  const send = (event: object): boolean =>
    response.write(`data: ${JSON.stringify({ ...head, ...event })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  for (let token = 0; token < TOKENS; token++) {
    await delay(Math.max(1, startMs + token * TOKEN_MS - performance.now()));
    const content = (performance.timeOrigin + performance.now()).toFixed(3);
    send({ choices: [{ index: 0, delta: { content }, finish_reason: null }] });
  }
  await delay(QUIET_MS);
  send({ choices: [], usage: { prompt_tokens: 1, completion_tokens: TOKENS } });
  response.end('data: [DONE]\n\n');
}

/** Begins once every reader has asked, with the streams' tokens spread evenly over time. */
function speakToAll(): RequestListener {
  const waiting: ServerResponse[] = [];
  return (request, response) => {
    request.resume();
    if (waiting.push(response) < STREAMS) return;
    const startMs = performance.now() + QUIET_MS;
    waiting.forEach((each, index) => void speak(each, startMs + (index * TOKEN_MS) / STREAMS));
  };
}

export const tokensRow: Row = {
  name: 'tokens',
  measure: ({ withOwnPawl, model }) =>
    withOwnPawl({}, async (pawl) => {
      const agent = await pawl.deployed({ 'agent.py': READER });
      await applyProject(pawl, projectOf(model.grantedTo([agent])));
      const delaysOf = async (read: () => Promise<string>): Promise<number[]> => {
        const logs = await model.answering(speakToAll(), () =>
          Promise.all(Array.from({ length: STREAMS }, read)),
        );
        const delays = logs.flatMap((log) => JSON.parse(log) as number[]);
        if (delays.length !== STREAMS * TOKENS) throw new Error(`Only ${delays.length} tokens arrived.`);
        return delays;
      };
      const inPawl = await delaysOf(async () => (await agent.run({}, 'logText')).logText);
      const direct = await delaysOf(
        async () =>
          (
            await promisify(execFile)(`${PYTHON_PREFIX}/bin/python3`, ['-c', READER], {
              env: model.variables,
            })
          ).stdout,
      );
      const addedMs = percentile(inPawl, 0.99) - percentile(direct, 0.99);
      return [
        {
          work: `A token of ${STREAMS} model streams at once, against the same streams read directly`,
          pawl: spread(inPawl),
          baseline: spread(direct),
          ratio: `${rounded(addedMs)} ms added at p99`,
          target: 'at most 5 ms',
          met: addedMs <= 5,
        },
      ];
    }),
};
