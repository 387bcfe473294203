// Agents in the layouts that their tools' templates make. Each asks for the weather, with one tool.
import type { Files } from '../../support/folders.js';
import { REQUIREMENTS, SPECS } from './packages.js';

const pyproject = (name: string, dependencies: string[], rest: string) => ({
  'pyproject.toml': `[project]
name = "${name}"
version = "0.1.0"
requires-python = ">=3.10"
dependencies = ${JSON.stringify(dependencies)}

${rest}`,
});

const GET_WEATHER = `def get_weather(city: str) -> str:
    """Tells the weather in a city."""
    return f"sunny in {city}"
`;

const uv = {
  ...pyproject('weather-desk', SPECS.PYTHON, '[project.scripts]\nweather-desk = "weather_desk:main"'),
  'src/weather_desk/tools.py': GET_WEATHER,
  'src/weather_desk/__init__.py': `import json
from openai import OpenAI
from .tools import get_weather

TOOLS = [{"type": "function", "name": "get_weather", "parameters": {"type": "object"}}]

def main() -> None:
    client = OpenAI()
    items = [{"role": "user", "content": "What is the weather in Oslo?"}]
    for call in client.responses.create(model="gpt", input=items, tools=TOOLS).output:
        result = get_weather(**json.loads(call.arguments))
        items += [call, {"type": "function_call_output", "call_id": call.call_id, "output": result}]
    print(client.responses.create(model="gpt", input=items, tools=TOOLS).output_text)
`,
};

const poetry = {
  ...pyproject(
    'weather-desk',
    SPECS.PYTHON.map((spec) => spec.replace(/==.*/, ' ($&)')),
    '[tool.poetry]\npackages = [{include = "weather_desk", from = "src"}]',
  ),
  'tests/__init__.py': '',
  'src/weather_desk/__init__.py': '',
  'src/weather_desk/tools.py': `from anthropic import beta_tool\n\n@beta_tool\n${GET_WEATHER}`,
  'src/weather_desk/main.py': `import anthropic
from weather_desk.tools import get_weather

if __name__ == "__main__":
    messages = [{"role": "user", "content": "What is the weather in Oslo?"}]
    client = anthropic.Anthropic()
    runner = client.beta.messages.tool_runner(model="claude", max_tokens=200, tools=[get_weather], messages=messages)
    print(runner.until_done().content[0].text)
`,
};

const langGraph = {
  ...pyproject('agent', SPECS.PYTHON, '[tool.setuptools.package-dir]\n"agent" = "src/agent"'),
  'langgraph.json': '{ "dependencies": ["."], "graphs": { "agent": "./src/agent/graph.py:graph" } }',
  'tests/conftest.py': 'import pytest',
  'src/agent/__init__.py': 'from agent.graph import graph',
  'src/agent/graph.py': `from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

${GET_WEATHER}
async def call_model(state: MessagesState):
    model = ChatOpenAI(model="gpt").bind_tools([get_weather])
    return {"messages": [await model.ainvoke(state["messages"])]}

graph = (
    StateGraph(MessagesState)
    .add_node(call_model)
    .add_node("tools", ToolNode([get_weather]))
    .add_edge(START, "call_model")
    .add_conditional_edges("call_model", tools_condition)
    .add_edge("tools", "call_model")
    .compile()
)
`,
  // The template has no script of its own.
  'main.py': `import asyncio
from agent.graph import graph

state = asyncio.run(graph.ainvoke({"messages": [("user", "What is the weather in Oslo?")]}))
print(state["messages"][-1].content)
`,
};

const aiSdk = {
  'package.json': JSON.stringify({
    ...JSON.parse(REQUIREMENTS.NODE['package.json'] as string),
    main: 'index.js',
    scripts: { start: 'tsx src/index.ts' },
    devDependencies: { tsx: '^4' },
  }),
  'tsconfig.json': '{ "compilerOptions": { "module": "nodenext", "paths": { "@/*": ["./src/*"] } } }',
  'src/tools/weather.ts': `import { tool } from 'ai';
import { z } from 'zod';

export const weather = tool({
  inputSchema: z.object({ city: z.string() }),
  execute: async ({ city }) => 'sunny in ' + city,
});
`,
  'src/index.ts': `import { openai } from '@ai-sdk/openai';
import { stepCountIs, streamText } from 'ai';
import { weather } from '@/tools/weather';

const prompt = 'What is the weather in Oslo?';
const { text } = streamText({ model: openai('gpt'), prompt, tools: { weather }, stopWhen: stepCountIs(3) });
console.log(await text);
`,
};

const openAiAgents = {
  'package.json': JSON.stringify({
    ...JSON.parse(REQUIREMENTS.NODE['package.json'] as string),
    main: 'dist/index.js',
    scripts: { build: 'tsc', start: 'node dist/index.js' },
    devDependencies: { typescript: '^5' },
  }),
  'tsconfig.json': `{
  // Written by tsc --init
  "compilerOptions": {
    "rootDir": "./src",
    "outDir": "./dist",
    "module": "nodenext",
    "target": "esnext",
    "strict": true,
    "verbatimModuleSyntax": true,
  }
}`,
  'src/forecaster.ts': `import { Agent, tool } from '@openai/agents';
import { z } from 'zod';

const weather = tool({
  name: 'weather',
  description: 'Tells the weather in a city.',
  parameters: z.object({ city: z.string() }),
  execute: ({ city }) => 'sunny in ' + city,
});

export const forecaster = new Agent({ name: 'Forecaster', model: 'gpt', tools: [weather] });
`,
  'src/index.ts': `import { run } from '@openai/agents';
import { forecaster } from './forecaster.js';

console.log((await run(forecaster, 'What is the weather in Oslo?')).finalOutput);
`,
};

export const SCAFFOLDS: Record<string, Files> = {
  'uv init --package': uv,
  'poetry new': poetry,
  "LangGraph's template": langGraph,
  'npm init, with the AI SDK': aiSdk,
  'tsc --init, with OpenAI Agents': openAiAgents,
};
