import type { Files } from '../../support/folders.js';

/** From conda-forge, whose names for these are also pip's. */
const PYTHON = {
  anthropic: '1.4.0',
  httpx: '0.28.1',
  'langchain-openai': '1.1.11',
  langgraph: '1.1.3',
  // The last line that supports Python 3.10, which Pawl does.
  numpy: '2.2.6',
  openai: '2.29.0',
  requests: '2.34.2',
};

/** The newest that, with all that they need, support Node 20. */
const NODE = {
  '@ai-sdk/anthropic': '3.0.146',
  '@ai-sdk/azure': '3.0.128',
  '@ai-sdk/google': '3.0.152',
  '@ai-sdk/openai': '3.0.141',
  '@anthropic-ai/sdk': '1.25.0',
  '@aws-sdk/client-s3': '3.1200.0',
  '@aws-sdk/lib-storage': '3.1193.0',
  '@google/genai': '2.32.0',
  '@langchain/core': '1.5.1',
  '@langchain/langgraph': '1.7.5',
  '@langchain/openai': '1.5.8',
  '@modelcontextprotocol/sdk': '1.32.3',
  '@modelcontextprotocol/server-everything': '2026.8.31',
  '@octokit/rest': '22.0.1',
  '@openai/agents': '0.14.3',
  '@slack/web-api': '7.19.0',
  ai: '6.0.347',
  langsmith: '0.14.0',
  openai: '6.49.0',
  stripe: '23.4.0',
  zod: '4.6.7',
};

export type Runtime = 'PYTHON' | 'NODE';

export const SPECS: Record<Runtime, string[]> = {
  PYTHON: Object.entries(PYTHON).map(([name, version]) => `${name}==${version}`),
  NODE: Object.entries(NODE).map(([name, version]) => `${name}@${version}`),
};

export const PANDAS_SPECS = [`numpy==${PYTHON.numpy}`, 'pandas==2.3.3'];

/** Every agent asks for all of its runtime's packages, so that they share one layer. */
export const REQUIREMENTS: Record<Runtime, Files> = {
  PYTHON: { 'requirements.txt': SPECS.PYTHON.join('\n') },
  NODE: { 'package.json': JSON.stringify({ type: 'module', dependencies: NODE }) },
};
