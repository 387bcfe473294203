import type { RequestListener } from 'node:http';
import { freemem } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import type { AgentClient } from '../../test/support/client.js';
import { PAUSE_MS, time } from '../measure.js';
import { answerAtOnce } from '../model.js';
import type { Pawl } from '../pawl.js';
import { compareTimes, type Row } from '../report.js';
import { MODEL_SAYS, NODE_AI_SDK, PYTHON_OPENAI, PYTHON_PRINTS, type Workload } from '../workloads.js';

const CALLS = 3;
const GIB = 2 ** 30;

const PYTHON: Workload = {
  ...PYTHON_OPENAI,
  name: 'python',
  title: 'Python with openai',
  source: `from openai import OpenAI

client = OpenAI()
for _ in range(${CALLS}):
    messages = [{"role": "user", "content": "What is the capital of France?"}]
    print(client.chat.completions.create(model="gpt", messages=messages).choices[0].message.content)
`,
  prints: `${MODEL_SAYS}\n`.repeat(CALLS),
};

const NODE: Workload = {
  ...NODE_AI_SDK,
  name: 'typescript',
  title: 'TypeScript with the AI SDK',
  source: `import { openai } from '@ai-sdk/openai';
import { generateText } from 'ai';

for (let call = 0; call < ${CALLS}; call++) {
  const { text } = await generateText({ model: openai('gpt'), prompt: 'What is the capital of France?' });
  console.log(text);
}
`,
  prints: PYTHON.prints,
};

/** A model that takes so long, and counts the calls that wait for it. */
function slowModel(ms: number): { answer: RequestListener; waiting: number; mostWaiting: number } {
  const model = {
    waiting: 0,
    mostWaiting: 0,
    answer: ((request, response) => {
      model.mostWaiting = Math.max(model.mostWaiting, ++model.waiting);
      setTimeout(() => (model.waiting--, answerAtOnce(request, response)), ms);
    }) as RequestListener,
  };
  return model;
}

/** An agent that has had a few runs, as one has that gets hundreds. */
async function inUse(pawl: Pawl, workload: Workload): Promise<AgentClient> {
  const agent = await pawl.agentFor(workload);
  for (let run = 0; run < 5; run++) await pawl.runChecked(agent, workload).then(() => delay(1000));
  return agent;
}

const runAtOnce = (pawl: Pawl, agent: AgentClient, workload: Workload, count: number): Promise<number> =>
  time(() => Promise.all(Array.from({ length: count }, () => pawl.runChecked(agent, workload))));

const crowdOf = (workload: Workload): Row => ({
  name: `crowd-${workload.name}`,
  measure: ({ withOwnPawl, model }) =>
    withOwnPawl({}, async (pawl) => {
      const [agent, other] = [await inUse(pawl, workload), await inUse(pawl, PYTHON_PRINTS)];
      const timeOther = async (more: (taken: number) => boolean): Promise<number[]> => {
        const samples: number[] = [];
        for (; more(samples.length); await delay(PAUSE_MS))
          samples.push(await time(() => pawl.runChecked(other, PYTHON_PRINTS)));
        return samples;
      };
      const idle = await timeOther((taken) => taken < 30);
      let isOver = false;
      const [allMs, meanwhile] = await Promise.all([
        model
          .answering(slowModel(5000).answer, () => runAtOnce(pawl, agent, workload, 300))
          .finally(() => (isOver = true)),
        timeOther(() => !isOver),
      ]);
      const work = `300 runs at once, each three model calls of 5 s, against the ideal: ${workload.title}`;
      return [
        compareTimes(work, [[allMs], [CALLS * 5000]], { within: 1.5 }),
        compareTimes('A short run of another agent meanwhile, against an idle server', [meanwhile, idle], {
          within: 3,
        }),
      ];
    }),
});

const thousand: Row = {
  name: 'thousand',
  async measure({ withOwnPawl, model }) {
    const freeBefore = freemem();
    return withOwnPawl({}, async (pawl) => {
      const agent = await inUse(pawl, PYTHON);
      const slow = slowModel(20_000);
      let leastFree = Infinity;
      const watch = setInterval(() => (leastFree = Math.min(leastFree, freemem())), 200);
      const allMs = await model
        .answering(slow.answer, () => runAtOnce(pawl, agent, PYTHON, 1000))
        .finally(() => clearInterval(watch));
      const gib = (freeBefore - leastFree) / GIB;
      return [
        {
          work: `1,000 runs at once, each three model calls of 20 s: ${PYTHON.title}`,
          pawl: `${slow.mostWaiting} at once, in ${gib.toFixed(1)} GiB, for ${(allMs / 1000).toFixed(0)} s`,
          baseline: '',
          ratio: '',
          target: 'all at once, in 16 GiB',
          met: slow.mostWaiting === 1000 && gib <= 16,
        },
      ];
    });
  },
};

export const crowdRows = [crowdOf(PYTHON), crowdOf(NODE), thousand];
