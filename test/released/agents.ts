import { node, python, shopAt } from '../support/gateway.js';
import { projectOf } from '../support/project.js';
import { WORLD_URL } from './world.js';

/** A single file that relies on the single-file packages. */
export const SINGLE_FILE = `import greeting, pawl
who = pawl.params["who"]
pawl.call("tool.shop.note", {"who": who})
pawl.output([greeting.VERSION, pawl.call("tool.shop.refund", {"who": who, "amount": 5})["did"]])
`;

const clockInPython = (topics: string[]) =>
  python(`from datetime import datetime
answers = [ask(f"{topic} as of {datetime.now().isoformat()}") for topic in ${JSON.stringify(topics)}]
pawl.call("tool.shop.refund", {"who": pawl.params["who"], "amount": 5, "why": answers})
pawl.output(answers)
`);

const clockInTypeScript = (topics: string[]) =>
  node(`const answers: string[] = [];
for (const topic of ${JSON.stringify(topics)}) answers.push(await ask(topic + ' as of ' + new Date().toISOString()));
await pawl.call('tool.shop.refund', { who: pawl.params.who, amount: 5, why: answers });
pawl.output(answers);
`);

/** Each of these stops for an approval. The param `who` marks a run's calls. */
export const SUSPENDING = {
  'packaged-py': {
    'agent.py': `import helper\nPARAMS = [{"name": "who", "type": "string", "required": True}]\nhelper.main()\n`,
    'helper.py': `import greeting, pawl
def main():
    who = pawl.params["who"]
    print("Before the approval")
    pawl.call("tool.shop.note", {"who": who})
    did = pawl.call("tool.shop.refund", {"who": who, "amount": 5})["did"]
    print("After the approval")
    pawl.output([greeting.VERSION, did])
`,
    'requirements.txt': 'greeting\n',
  },
  'packaged-ts': {
    'agent.ts': `import { version } from 'greeting';
import * as pawl from 'pawl/agent';
const { who } = pawl.params;
await pawl.call('tool.shop.note', { who });
pawl.output([version, (await pawl.call('tool.shop.refund', { who, amount: 5 })).did]);
`,
    'package.json': '{ "dependencies": { "greeting": "*" } }\n',
  },
  'clock-py': clockInPython(['weather']),
  'clock-ts': clockInTypeScript(['weather']),
  'two-clocks-py': clockInPython(['weather', 'traffic']),
  'two-clocks-ts': clockInTypeScript(['weather', 'traffic']),
  'requests-py': python(`import uuid
who, shop = pawl.params["who"], pawl.tool_url("shop")
def draw():
    ticket = str(uuid.uuid4())
    pawl.call("tool.shop.note", {"who": who, "ticket": ticket})
    return ticket
ticket = pawl.step("draw", draw)
FORM = {"content-type": "application/x-www-form-urlencoded"}
answers = [
    fetch(f"{shop}/orders/7?who={who}&expand=lines"),
    fetch(f"{shop}/notes", {"who": who, "text": "é"}, headers={"content-type": "application/json"}),
    fetch(f"{shop}/notes", f"who={who}&text=a+b&tag=1&tag=2".encode(), headers=FORM),
    fetch(f"{shop}/notes?who={who}", bytes([0, 255, 254, 128]), headers={"content-type": "application/octet-stream"}),
    fetch(f"{shop}/refunds", f"who={who}&amount=5&ticket={ticket}".encode(), headers=FORM),
]
pawl.output({"ticket": ticket, "did": [answer["did"] for answer in answers]})
`),
  'requests-ts': node(`const { who } = pawl.params;
const ticket = await pawl.step('draw', async () => {
  const ticket = crypto.randomUUID();
  await pawl.call('tool.shop.note', { who, ticket });
  return ticket;
});
const send = async (path, init = {}) => (await (await fetch(pawl.toolUrl('shop') + path, init)).json()).did;
const post = (path, type, body) => send(path, { method: 'POST', headers: { 'content-type': type }, body });
const did = [
  await send('/orders/7?who=' + who + '&expand=lines'),
  await post('/notes', 'application/json', JSON.stringify({ who, text: 'é' })),
  await post('/notes', 'application/x-www-form-urlencoded', 'who=' + who + '&text=a+b&tag=1&tag=2'),
  await post('/notes?who=' + who, 'application/octet-stream', Uint8Array.of(0, 255, 254, 128)),
  await post('/refunds', 'application/json', JSON.stringify({ who, amount: 5, ticket })),
];
pawl.output({ ticket, did });
`),
};

const NOTE = { id: 'note', uses: 'tool.shop.note', with: { who: '${input.who}' } };
const REFUND = { id: 'refund', uses: 'tool.shop.refund', with: { who: '${input.who}', amount: 5 } };
const lastly = (agent: string) => ({ id: 'last', agent, with: { who: '${input.who}' } });
const workflow = (...steps: object[]) => ({ steps, output: { value: '${steps.last.output}' } });

export const PROJECT = projectOf({
  providers: {
    openai: {
      type: 'openai',
      baseUrl: `${WORLD_URL}/v1`,
      apiKeyFrom: 'env:MODEL_KEY',
      pricing: { small: { inputUsdPerMillion: 10, outputUsdPerMillion: 10 } },
    },
  },
  tools: {
    shop: shopAt(WORLD_URL, {
      http: { baseUrl: WORLD_URL, headers: { authorization: 'Bearer env:SHOP_TOKEN' } },
    }),
  },
  policies: {
    patient: { approvals: { timeoutSeconds: 7 * 24 * 3600 } },
    hasty: { approvals: { timeoutSeconds: 3600 } },
  },
  agents: {
    ...Object.fromEntries(
      ['single', ...Object.keys(SUSPENDING)].map((name) => [
        name,
        { tools: ['shop'], model: 'openai/small', policy: 'patient' },
      ]),
    ),
    hasty: { tools: ['shop'], policy: 'hasty' },
    'single-step': {},
    clerk: { tools: ['shop'], model: 'openai/small', instructions: 'Take a note, and then refund.' },
  },
  workflows: {
    'with-child': workflow(NOTE, lastly('packaged-ts')),
    'with-loop': workflow(NOTE, lastly('clerk')),
    'with-single-file': workflow(NOTE, REFUND, lastly('single-step')),
  },
});
