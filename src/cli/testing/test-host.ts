import { createInterface } from 'node:readline';
import type { Json } from '../../platform/index.js';
import { runTest, type TestRequest } from './test-run.js';

/**
 * Serves `run_agent` and `runAgent`, with a line of JSON for each message. The test asks for a run, answers the calls
 * of its own functions one at a time, and gets the result. At the end of the input, an agent that is running is killed.
 */
export async function serveTests(): Promise<void> {
  const closing = new AbortController();
  const input = createInterface({ input: process.stdin }).once('close', () => closing.abort());
  // Ctrl-C reaches the test too, which then ends the input.
  process.on('SIGINT', () => undefined);
  const lines: AsyncIterator<string, void> = input[Symbol.asyncIterator]();
  const read = async <Message>(): Promise<Message | null> =>
    JSON.parse((await lines.next()).value ?? 'null') as Message | null;
  const say = (message: object): void =>
    void (closing.signal.aborted || process.stdout.write(`${JSON.stringify(message)}\n`));

  for (let request; (request = await read<TestRequest>());) {
    let latest: Promise<Json> = Promise.resolve(null);
    let isOver = false;
    const ask = (index: number, args: Json): Promise<Json> =>
      (latest = latest.then(async () => {
        if (isOver) return null;
        say({ function: index, args });
        return (await read<{ answer: Json }>())?.answer ?? null;
      }));
    const ended = await runTest(request, ask, closing.signal);
    isOver = true;
    await latest;
    say(ended);
  }
}
