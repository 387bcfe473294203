export interface Workload {
  name: string;
  title: string;
  runtime: 'PYTHON' | 'NODE';
  source: string;
  packages: string[];
  /** What a correct run prints. Every run on both sides is checked against it. */
  prints: string;
}

export const PYTHON_PRINTS: Workload = {
  name: 'python-prints',
  title: 'Python that prints',
  runtime: 'PYTHON',
  source: 'print("hello")\n',
  packages: [],
  prints: 'hello\n',
};

export const PYTHON_IMPORTS: Workload = {
  name: 'python-imports',
  title: 'Python with httpx + bs4',
  runtime: 'PYTHON',
  source: `import httpx
from bs4 import BeautifulSoup

link = BeautifulSoup('<a href="https://example.com/a">a</a>', "html.parser").a
print(httpx.URL(link["href"]).host)
`,
  packages: ['httpx', 'beautifulsoup4'],
  prints: 'example.com\n',
};

export const NODE_PRINTS: Workload = {
  name: 'typescript-prints',
  title: 'TypeScript that prints',
  runtime: 'NODE',
  source: "const greeting: string = 'hello';\nconsole.log(greeting);\n",
  packages: [],
  prints: 'hello\n',
};

export const NODE_IMPORTS: Workload = {
  name: 'typescript-imports',
  title: 'TypeScript with openai + zod',
  runtime: 'NODE',
  source: `import OpenAI from 'openai';
import { z } from 'zod';

const client = new OpenAI({ apiKey: 'unused' });
console.log(z.object({ maxRetries: z.number() }).parse(client).maxRetries);
`,
  packages: ['openai', 'zod'],
  prints: '2\n',
};

export const WORKLOADS = [PYTHON_PRINTS, NODE_PRINTS, PYTHON_IMPORTS, NODE_IMPORTS];

/** The workload as an agent's files. Each `edit` gives other code, as a user's next save would. */
export function filesOf({ runtime, source, packages }: Workload, edit = 0): Record<string, string> {
  const dependencies = Object.fromEntries(packages.map((name) => [name, '*']));
  return runtime === 'PYTHON'
    ? { 'agent.py': `${source}edit = ${edit}\n`, 'requirements.txt': packages.join('\n') }
    : {
        'agent.ts': `${source}export const edit = ${edit};\n`,
        'package.json': JSON.stringify({ dependencies }),
      };
}

export function assertPrinted({ name, prints }: Workload, printed: string): void {
  if (printed !== prints) throw new Error(`${name} printed ${JSON.stringify(printed)}`);
}
