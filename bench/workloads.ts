import { PANDAS_SPECS, SPECS } from '../test/frameworks/support/packages.js';

export interface Workload {
  name: string;
  title: string;
  runtime: 'PYTHON' | 'NODE';
  source: string;
  /** As pip or npm is asked for them, with their versions. */
  packages: string[];
  /** What a correct run prints. Every run on both sides is checked against it. */
  prints: string;
}

export const MODEL_SAYS = 'Paris';

/** The releases that the tests of frameworks use. */
const pinned = (runtime: Workload['runtime'], ...names: string[]): string[] =>
  SPECS[runtime].filter((spec) => names.includes(spec.replace(/(==|@)[\d.]+$/, '')));

const calling = (
  runtime: Workload['runtime'],
  name: string,
  library: string,
  packages: string[],
  source: string,
): Workload => ({
  name,
  title: `${runtime === 'PYTHON' ? 'Python' : 'TypeScript'} with ${library}, one model call`,
  runtime,
  source,
  packages: pinned(runtime, ...packages),
  prints: `${MODEL_SAYS}\n`,
});

export const PYTHON_PRINTS: Workload = {
  name: 'python-prints',
  title: 'Python that prints',
  runtime: 'PYTHON',
  source: 'print("hello")\n',
  packages: [],
  prints: 'hello\n',
};

export const NODE_PRINTS: Workload = {
  name: 'typescript-prints',
  title: 'TypeScript that prints',
  runtime: 'NODE',
  source: "const greeting: string = 'hello';\nconsole.log(greeting);\n",
  packages: [],
  prints: 'hello\n',
};

export const PYTHON_OPENAI = calling(
  'PYTHON',
  'python-openai',
  'openai',
  ['openai'],
  `from openai import OpenAI

messages = [{"role": "user", "content": "What is the capital of France?"}]
print(OpenAI().chat.completions.create(model="gpt", messages=messages).choices[0].message.content)
`,
);

const PYTHON_ANTHROPIC = calling(
  'PYTHON',
  'python-anthropic',
  'anthropic',
  ['anthropic'],
  `from anthropic import Anthropic

messages = [{"role": "user", "content": "What is the capital of France?"}]
print(Anthropic().messages.create(model="claude", max_tokens=100, messages=messages).content[0].text)
`,
);

const PYTHON_LANGGRAPH = calling(
  'PYTHON',
  'python-langgraph',
  'LangGraph',
  ['langgraph', 'langchain-openai'],
  `from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph

model = ChatOpenAI(model="gpt")


def answer(state: MessagesState):
    return {"messages": [model.invoke(state["messages"])]}


graph = StateGraph(MessagesState).add_node(answer).add_edge(START, "answer").compile()
print(graph.invoke({"messages": [("user", "What is the capital of France?")]})["messages"][-1].content)
`,
);

const PYTHON_PANDAS: Workload = {
  name: 'python-pandas',
  title: 'Python with pandas, 1,000 rows of CSV summed by group',
  runtime: 'PYTHON',
  source: `import io

import pandas as pd

text = "region,amount\\n" + "".join(f"r{row % 7},{row}\\n" for row in range(1000))
totals = pd.read_csv(io.StringIO(text)).groupby("region")["amount"].sum().sort_values()
print(totals.tail(1).to_csv(header=False), end="")
`,
  packages: PANDAS_SPECS,
  prints: 'r5,71786\n',
};

export const NODE_AI_SDK = calling(
  'NODE',
  'typescript-ai-sdk',
  'the AI SDK',
  ['ai', '@ai-sdk/openai', 'zod'],
  `import { openai } from '@ai-sdk/openai';
import { generateText } from 'ai';

const { text } = await generateText({ model: openai('gpt'), prompt: 'What is the capital of France?' });
console.log(text);
`,
);

const NODE_OPENAI_AGENTS = calling(
  'NODE',
  'typescript-openai-agents',
  'OpenAI Agents',
  ['@openai/agents', 'openai', 'zod'],
  `import { Agent, run, setTraceProcessors } from '@openai/agents';

setTraceProcessors([]);
const agent = new Agent({ name: 'Geographer', model: 'gpt', instructions: 'Answer in one word.' });
console.log((await run(agent, 'What is the capital of France?')).finalOutput);
`,
);

const NODE_LANGGRAPH = calling(
  'NODE',
  'typescript-langgraph',
  'LangGraph',
  ['@langchain/core', '@langchain/langgraph', '@langchain/openai', 'langsmith', 'openai', 'zod'],
  `import { MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import { ChatOpenAI } from '@langchain/openai';

const model = new ChatOpenAI({ model: 'gpt' });
const graph = new StateGraph(MessagesAnnotation)
  .addNode('answer', async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
  .addEdge(START, 'answer')
  .compile();
const { messages } = await graph.invoke({ messages: [['user', 'What is the capital of France?']] });
console.log(messages.at(-1)?.content);
`,
);

/** Agents as people write them, on the real packages. */
export const REAL_AGENTS = [
  PYTHON_OPENAI,
  PYTHON_ANTHROPIC,
  PYTHON_LANGGRAPH,
  PYTHON_PANDAS,
  NODE_AI_SDK,
  NODE_OPENAI_AGENTS,
  NODE_LANGGRAPH,
];

/** In each language, one with no packages and one with some. */
export const WORKLOADS = [PYTHON_PRINTS, NODE_PRINTS, PYTHON_OPENAI, NODE_AI_SDK];

/** The workload as an agent's files. Each `edit` gives other code, as a user's next save would. */
export function filesOf({ runtime, source, packages }: Workload, edit = 0): Record<string, string> {
  if (runtime === 'PYTHON')
    return { 'agent.py': `${source}edit = ${edit}\n`, 'requirements.txt': packages.join('\n') };
  const dependencies = Object.fromEntries(packages.map((spec) => spec.split(/(?!^)@/) as [string, string]));
  return {
    'agent.ts': `${source}export const edit = ${edit};\n`,
    'package.json': JSON.stringify({ dependencies }),
  };
}

export function assertPrinted({ name, prints }: Workload, printed: string): void {
  if (printed !== prints) throw new Error(`${name} printed ${JSON.stringify(printed)}`);
}
