import { randomBytes } from 'node:crypto';
import type { RequestListener } from 'node:http';
import { buffer } from 'node:stream/consumers';
import pg from 'pg';
import { FORMATS } from '../../test/frameworks/support/vendor-formats.js';
import type { Row } from '../report.js';
import { PYTHON_OPENAI, type Workload } from '../workloads.js';

const TURNS = 200;
const [QUESTION_BYTES, ANSWER_BYTES] = [200, 800];

/** The words are random, so that compression is no help. */
const CHAT: Workload = {
  ...PYTHON_OPENAI,
  source: `import secrets

from openai import OpenAI

client = OpenAI()
messages = []
for _ in range(${TURNS}):
    messages.append({"role": "user", "content": secrets.token_urlsafe(${QUESTION_BYTES * 0.75})})
    answer = client.chat.completions.create(model="gpt", messages=messages).choices[0].message
    messages.append({"role": "assistant", "content": answer.content})
print(len(messages))
`,
  prints: `${2 * TURNS}\n`,
};

export const conversationRow: Row = {
  name: 'conversation',
  measure: ({ withOwnPawl, model }) =>
    withOwnPawl({}, async (pawl, database) => {
      const agent = await pawl.deploy(CHAT);
      let lastBytes = 0;
      const answer: RequestListener = (request, response) =>
        void buffer(request).then(({ length }) => {
          lastBytes = length;
          const words = randomBytes(ANSWER_BYTES * 0.75).toString('base64url');
          response.setHeader('content-type', 'application/json');
          response.end(JSON.stringify(FORMATS.completions?.(words, 'stand-in').whole));
        });
      await model.answering(answer, () => pawl.runChecked(agent, CHAT));
      const client = new pg.Client(database);
      await client.connect();
      const { rows } = await client
        .query<{ bytes: number }>(`select pg_total_relation_size('pawl.run_journal')::int as bytes`)
        .finally(() => client.end());
      const bytes = rows[0]?.bytes ?? NaN;
      return [
        {
          work: `The storage of a conversation of ${TURNS} turns, against its last request`,
          pawl: `${Math.round(bytes / 1000)} kB`,
          baseline: `${Math.round(lastBytes / 1000)} kB`,
          ratio: `${(bytes / lastBytes).toFixed(2)}x the size`,
          target: 'at most 5x',
          met: bytes <= 5 * lastBytes,
        },
      ];
    }),
};
