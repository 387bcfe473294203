// Things that TypeScript agents do. Each run does one, and has the result approved, so the resumed run has to get it again.
import { randomBytes, randomInt, randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { openai } from '@ai-sdk/openai';
import { RunnableLambda } from '@langchain/core/runnables';
import { entrypoint, MemorySaver, task } from '@langchain/langgraph';
import { ChatOpenAI } from '@langchain/openai';
import { Agent, generateTraceId, run, setTraceProcessors } from '@openai/agents';
import { generateId, generateText, streamText } from 'ai';
import * as pawl from 'pawl/agent';

setTraceProcessors([]);

const TOPICS = ['ants', 'bees', 'cats', 'dogs', 'eels'];
const model = openai.chat('gpt');

const stamped = (text: string) => `${text} at ${new Date().toISOString()}, request ${randomUUID()}`;
const ask = async (prompt: string, options = {}) => (await generateText({ model, prompt, ...options })).text;
const research = async (topic: string) => ask(stamped(await ask(stamped(topic))));

const habits = {
  firstAnswerWins: () => Promise.race(TOPICS.map((topic) => ask(stamped(topic)))),

  equalPrompts: () =>
    Promise.all(TOPICS.map(async (_, index) => ask(`Voter ${index} said ${await ask('Pick a number')}`))),

  async queueOfWork() {
    const [queue, results] = [[...TOPICS], [] as string[]];
    const work = async () => {
      while (queue.length > 0) results.push(await research(queue.shift()!));
    };
    await Promise.all([work(), work()]);
    return results;
  },

  ownTimeout: () =>
    ask(stamped('slow'), { abortSignal: AbortSignal.timeout(500) }).catch(() => ask(stamped('fallback'))),

  async raceWithTimer() {
    return ask(stamped(await Promise.race([ask(stamped('slow')), sleep(500, 'fallback')])));
  },

  clientRetry: () => ask(stamped('busy')),

  jitteredCalls: () =>
    Promise.all(
      TOPICS.map(async (topic) => {
        await sleep(Math.random() * 100);
        return research(topic);
      }),
    ),

  sdkTimeout: () => ask(stamped('slow'), { timeout: 500 }).catch(() => ask(stamped('fallback'))),

  async rateLimitedBranch() {
    const answers: string[] = [];
    const chain = async () => {
      for (let round = 0; round < 4; round++) answers.push(await ask(stamped('slow')));
    };
    await Promise.all([ask(stamped('throttled')).then((answer) => answers.push(answer)), chain()]);
    return answers;
  },

  filesThenQuestions: () =>
    Promise.all(
      TOPICS.map(async (topic) => {
        await writeFile(`/tmp/${topic}`, topic);
        return ask(stamped(await readFile(`/tmp/${topic}`, 'utf8')));
      }),
    ),

  async mergedStreams() {
    const answers: string[] = [];
    await Promise.all(
      TOPICS.map(async (topic) => {
        const text = await streamText({ model, prompt: stamped(topic) }).text;
        answers.push(await ask(stamped(text)));
      }),
    );
    return answers;
  },

  async abandonedStream() {
    const stop = new AbortController();
    for await (const piece of streamText({ model, prompt: stamped('long'), abortSignal: stop.signal })
      .textStream) {
      stop.abort();
      return ask(piece);
    }
  },

  async deadlineLoop() {
    const answers = [];
    for (const deadline = performance.now() + 1000; performance.now() < deadline;)
      answers.push(await ask(stamped('more')));
    return answers;
  },

  async langchainBatch() {
    const chain = RunnableLambda.from(stamped).pipe(new ChatOpenAI({ model: 'gpt' }));
    return (await chain.batch(TOPICS, { maxConcurrency: 2 })).map(({ text }) => text);
  },

  langgraphTasks() {
    const draft = task('draft', research);
    const write = entrypoint({ name: 'write', checkpointer: new MemorySaver() }, (topics: string[]) =>
      Promise.all(topics.map((topic) => draft(topic))),
    );
    return write.invoke(TOPICS, { configurable: { thread_id: randomUUID() } });
  },

  async agentsInParallel() {
    const writer = new Agent({ name: 'Writer', model: 'gpt', instructions: () => stamped('Write') });
    return Promise.all(TOPICS.map(async (topic) => (await run(writer, topic)).finalOutput));
  },

  async drawnValues() {
    const streamed = await new ChatOpenAI({ model: 'gpt' }).streamEvents('hello', { version: 'v2' });
    const runIds = new Set<string>();
    for await (const event of streamed) runIds.add(event.run_id);
    return {
      aiSdkId: generateId(),
      traceId: generateTraceId(),
      langchainRunIds: [...runIds],
      bytes: randomBytes(8).toString('hex'),
      integer: randomInt(1e9),
      web: [...crypto.getRandomValues(new Uint8Array(8))],
      formatted: new Intl.DateTimeFormat('en', { timeStyle: 'full' }).format(),
    };
  },
};

const result = await habits[pawl.params.habit as keyof typeof habits]();
await pawl.call('tool.shop.report', { result });
pawl.output(result);
