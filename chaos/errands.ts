import { setTimeout as delay } from 'node:timers/promises';
import { codesOf, type Client } from '../test/support/client.js';
import type { Cluster } from './cluster.js';
import { noteOf, PAYLOADS, type Errand, type Memory } from './history.js';
import { fetchText, insist, RETRY_MS } from './outage.js';
import type { Random } from './random.js';
import { ERRAND_AGENTS, type AgentName, type Shop } from './shop.js';

const SESSIONS = ['north', 'south', 'east'];
/** So that some signals come before their wait, and some after the run is suspended. */
const MAX_SIGNAL_DELAY_MS = 6000;
const EVENTS =
  'subscription ($id: ID!, $after: Int) { runEvents(id: $id, after: $after) { position value } }';

type Dispatch = (agent: AgentName, input: { session: string; params: object }) => Promise<string>;

/** The outside world of the errands: it gives them files, signals them, answers them and reads their streams. */
export class Errands {
  readonly all: Errand[] = [];
  private readonly attending: Promise<unknown>[] = [];

  constructor(
    private readonly cluster: Cluster,
    private readonly shop: Shop,
    private readonly random: Random,
  ) {}

  /** Resolves once the run is acknowledged. The rest goes on until the run ends, or until the signal. */
  async send(key: string, signal: AbortSignal, dispatch: Dispatch): Promise<void> {
    const random = this.random.fork(key);
    const [agent, session] = [random.pick(ERRAND_AGENTS), random.pick(SESSIONS)];
    const upload = await insist(signal, () => this.http('/files?name=note.txt', noteOf(key)));
    const sentAt = performance.now();
    const id = await dispatch(agent, { session, params: { note: JSON.parse(upload).id } });
    const times = { sentAt, acknowledgedAt: performance.now() };
    const errand: Errand = { key, id, agent, session, ...times, answers: [], stream: [], attached: [] };
    this.all.push(errand);
    const later = (): Promise<void> => delay(random.below(MAX_SIGNAL_DELAY_MS));
    this.attending.push(
      Promise.all([
        this.follow(errand, signal),
        later().then(() => this.nudge(errand, signal)),
        later().then(() => this.callBack(errand, signal)),
      ]),
    );
  }

  /** Gives two different answers at once, of which at most one may be accepted. */
  async answer(id: string, key: string): Promise<void> {
    const { answers } = this.all.find((errand) => errand.key === key) ?? {};
    // Its dispatch is not acknowledged yet, and the question will be listed again.
    if (!answers) return;
    const give = async (): Promise<void> => {
      const answer: Errand['answers'][number] = { text: `answer-${answers.length}`, accepted: null };
      answers.push(answer);
      const payload = await this.client().mutate('questionAnswer', { id, answer: { answer: answer.text } });
      answer.accepted = codesOf(payload).length === 0;
    };
    await Promise.all([give(), give()]);
  }

  /** Once the faults are over: downloads what was attached, and reads what the agents remember. */
  async collect(): Promise<Memory[]> {
    // A run that never ends is for the checker to report.
    await Promise.race([Promise.all(this.attending), delay(10_000, null, { ref: false })]);
    for (const errand of this.all) {
      const { files } = await this.client().run(errand.id, 'files { nodes { name downloadPath } }');
      for (const { name, downloadPath } of files.nodes)
        if (name !== 'note.txt') errand.attached.push(await this.http(downloadPath));
    }
    return this.cluster.sql(`
      select name as agent, session, json::json as value
      from pawl.state_entries join pawl.agents on agents.id = agent_id`);
  }

  /** Each signal is sent twice, as by a sender that never heard the first answer. */
  private async nudge({ id }: Errand, signal: AbortSignal): Promise<void> {
    for (const payload of PAYLOADS.flatMap((each) => [each, each]))
      await insist(signal, () =>
        this.client().must('runSignal', { id, name: 'nudged', payload, idempotencyKey: payload }),
      );
  }

  private async callBack({ key }: Errand, signal: AbortSignal): Promise<void> {
    const { pathname } = new URL(await this.shop.callbackOf(key));
    for (const body of PAYLOADS.flatMap((each) => [each, each]))
      await insist(signal, () =>
        fetchText(this.client().url + pathname, {
          method: 'POST',
          headers: { 'idempotency-key': body },
          body,
        }),
      );
  }

  /** After a lost connection, it picks up from the last position on either server. */
  private async follow({ id, stream }: Errand, signal: AbortSignal): Promise<void> {
    for (let after = 0; !signal.aborted; await delay(RETRY_MS)) {
      try {
        for await (const { position, value } of this.client().subscribe(EVENTS, { id, after })) {
          stream.push(value);
          after = position;
        }
        return;
      } catch {
        // A reader that never gets through has a short stream, which the checker reports.
      }
    }
  }

  private http(path: string, body?: string): Promise<string> {
    const { url, key } = this.client();
    const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/octet-stream' };
    return fetchText(url + path, { method: body ? 'POST' : 'GET', headers, body });
  }

  private client(): Client {
    return this.cluster.client(this.random);
  }
}
