import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { succeeded } from '../../../test/support/client.js';
import { queryOn } from '../../../test/support/database.js';
import type { Files } from '../../../test/support/folders.js';
import { applyProject, projectOf } from '../../../test/support/project.js';
import type { Pawl } from '../../pawl.js';
import { digestOf, type Waiting } from './way.js';

const OPERATIONS = {
  echo: { method: 'POST', path: '/echo' },
  refund: { method: 'POST', path: '/refund', safety: { requiresApproval: true } },
  get: { method: 'GET', path: '/bytes/{count}' },
  put: { method: 'PUT', path: '/bytes' },
};

/** Sets up what a feature is timed on. Its agents hold `desk`, a tool on loopback. */
export class Scene {
  /** What the tool serves. */
  readonly bytes = randomBytes(100e6);
  /** How many the tool has answered. */
  calls = 0;
  /** The one that was applied last. */
  project: Files = {};
  private lastEchoed: { url?: string } = {};
  private readonly tool = createServer(async (request, response) => {
    const body = await this.answer(request);
    if (Buffer.isBuffer(body))
      return response.setHeader('content-type', 'application/octet-stream').end(body);
    response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
  });

  constructor(
    readonly pawl: Pawl,
    private readonly database: string,
  ) {}

  /** A new agent, which takes the tool from the one before it. */
  async agent(source: string): Promise<string> {
    const { name } = await this.pawl.deployed({ 'agent.py': `import hashlib, os, pawl\n${source}\n` });
    if (!this.tool.listening) await once(this.tool.listen(0, '127.0.0.1'), 'listening');
    const baseUrl = `http://127.0.0.1:${(this.tool.address() as AddressInfo).port}`;
    const http = { baseUrl, alias: 'https://desk.example.com' };
    const desk = { type: 'http', http, safety: { trusted: true }, operations: OPERATIONS };
    this.project = projectOf({ tools: { desk }, agents: { [name]: { model: 'mock/m', tools: ['desk'] } } });
    await applyProject(this.pawl, this.project);
    return name;
  }

  /** The id of a run that has succeeded. */
  async ran(agent: string, params: object = {}): Promise<string> {
    const input = { agent, params, wait: true };
    const { run } = await this.pawl.must('runDispatch', input, 'run { id status error { message } }');
    if (run.status !== 'SUCCEEDED') throw new Error(JSON.stringify(run));
    return run.id;
  }

  /** A run that has just begun to wait, and still has its sandbox. */
  async waiting(agent: string, params: object = {}): Promise<Waiting> {
    const { id } = succeeded(await this.pawl.mutate('runDispatch', { agent, params }, 'run { id }')).run;
    for (; ; await delay(10)) {
      const { waits, finishedAt, error } = await this.pawl.run(
        id,
        'waits { id } finishedAt error { message }',
      );
      if (finishedAt) throw new Error(`The run did not wait: ${error?.message}`);
      if (waits[0]) return { runId: id, waitId: waits[0].id, callbackUrl: this.lastEchoed.url ?? '' };
    }
  }

  /** Gives an agent with no state these keys. A run would take far longer to write them than a clear to delete them. */
  async fillState(agent: string, keys: string[]): Promise<void> {
    await queryOn(
      this.database,
      `with entries as (
         insert into pawl.state_entries (agent_id, session, key, json, bytes, run_id)
         select id, '', key, '{"seen": true}', 14 + length(key), id from pawl.agents, unnest($2::text[]) as key
         where name = $1 returning agent_id, bytes)
       insert into pawl.state_scopes (agent_id, session, keys, bytes)
       select agent_id, '', count(*), sum(bytes) from entries group by agent_id`,
      [agent, keys],
    );
  }

  close(): void {
    this.tool.close().closeAllConnections();
  }

  private async answer(request: IncomingMessage): Promise<unknown> {
    this.calls++;
    if (request.method === 'GET') return this.bytes.subarray(0, Number(request.url?.split('/').at(-1)));
    if (request.method === 'PUT') return digestOf(request);
    return (this.lastEchoed = (await json(request)) as object);
  }
}
