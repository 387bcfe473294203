import { setTimeout as delay } from 'node:timers/promises';
import { AgentClient, succeeded, type Client } from '../test/support/client.js';
import { until } from '../test/support/until.js';
import { applyProject, sendProject } from '../test/support/project.js';
import type { Cluster } from './cluster.js';
import { Errands } from './errands.js';
import { OPERATIONS, type Observed, type Operation } from './history.js';
import { insist, unlessOutage } from './outage.js';
import type { Random } from './random.js';
import {
  AGENTS,
  codeOf,
  entrypointOf,
  ERRAND_AGENTS,
  projectEdition,
  Shop,
  SINGLE_FILE,
  STAMPS,
  type AgentName,
} from './shop.js';

const NAMES = (Object.keys(AGENTS) as AgentName[]).filter((name) => name !== SINGLE_FILE);
const CALLERS = NAMES.filter((name) => !ERRAND_AGENTS.includes(name));
const PATIENCE_MS = 3000;

interface Order {
  agent: AgentName;
  calls: Operation[];
}

/** Everything that people do to the cluster, through its API. Any request may fail or go unanswered. */
export class Users {
  readonly shop = new Shop();
  readonly observed: Observed = {
    acknowledged: [],
    effects: this.shop.effects,
    approvedAt: {},
    editions: {},
    rollbacks: [],
  };
  readonly errands: Errands;
  private shopUrl = '';
  private markers = 0;
  private editions = 0;
  private stamps = 0;
  /** The key of a run whose approval is left waiting. */
  private undecided?: string;

  constructor(
    private readonly cluster: Cluster,
    private readonly random: Random,
  ) {
    this.errands = new Errands(cluster, this.shop, random.fork('errands'));
  }

  async setUp(): Promise<void> {
    const client = this.cluster.client(this.random);
    this.shopUrl = await this.cluster.listen(this.shop.answer);
    await client.must('packageAllow', { runtime: 'PYTHON', specs: STAMPS.map((each) => `stamp==${each}`) });
    await this.nextStamp();
    await client.must('agentCreate', { name: SINGLE_FILE, runtime: 'PYTHON' });
    succeeded(await new AgentClient(client, SINGLE_FILE).save(this.newCode(SINGLE_FILE)));
    succeeded(await client.setFlag(true));
    for (const name of NAMES) await client.deployed({ [entrypointOf(name)]: this.newCode(name) }, name);
    await client.must('concurrencyLimitSet', { agent: 'cedar', maxRuns: 3 });
    await this.apply(client);
  }

  /** Repeats one dispatch until it is acknowledged, and then waits a little for its result. */
  async dispatch(key: string, signal: AbortSignal, order?: Order): Promise<void> {
    const random = this.random.fork(key);
    const { agent, calls } = order ?? {
      agent: random.pick(CALLERS),
      calls: OPERATIONS.filter((name) => random.percent(name === 'refund' || name === 'wipe' ? 15 : 50)),
    };
    const input = { params: { key, calls }, idempotencyKey: key };
    await this.acknowledge({ agent, calls }, input, signal);
    const result = new AgentClient(this.cluster.client(random), agent).dispatch({ ...input, wait: true });
    await Promise.race([result.catch(unlessOutage), delay(PATIENCE_MS, null, { ref: false })]);
  }

  sendErrand(key: string, signal: AbortSignal): Promise<void> {
    return this.errands.send(key, signal, (agent, { session, params }) =>
      this.acknowledge(
        { agent, calls: ['lookup'] },
        { session, params: { ...params, key }, idempotencyKey: key },
        signal,
      ),
    );
  }

  /** Gives single files another version of their package, while a run of one waits for its approval. */
  async changePackagesUnderARun(signal: AbortSignal): Promise<void> {
    const key = (this.undecided = `single-file-${this.stamps}`);
    await this.dispatch(key, signal, { agent: SINGLE_FILE, calls: ['charge', 'refund'] });
    const atRest = `select from pawl.agent_runs where params->>'key' = $1 and status not in ('QUEUED', 'RUNNING')`;
    // It stands at the end of a backlog, which is long on a slow machine.
    await until(async () => (await this.cluster.sql(atRest, [key])).length, 600_000);
    await this.nextStamp();
    this.undecided = undefined;
  }

  /** Deploys, rollbacks, applies and flag flips, until the signal. */
  async changeThings(signal: AbortSignal): Promise<void> {
    await Promise.all([
      this.keepDoing('deploy', 2000, signal, (client, random) => this.deploy(client, random)),
      this.keepDoing('roll back', 4000, signal, (client, random) => this.rollBack(client, random)),
      this.keepDoing('apply', 4000, signal, (client) => this.apply(client)),
      this.keepDoing('flip', 4000, signal, (client, random) => this.flip(client, random)),
    ]);
  }

  /** Approves seven refunds in ten, rejects the others, and answers every question. */
  decide(signal: AbortSignal): Promise<void> {
    return this.keepDoing('decide', 500, signal, async (client) => {
      const { nodes } = await client.query(
        '{ approvals(status: PENDING, first: 200) { nodes { id kind description arguments } } }',
      );
      for (const { id, kind, description, arguments: args } of nodes) {
        if (kind === 'QUESTION') {
          await this.errands.answer(id, description);
          continue;
        }
        const { key } = args;
        if (key === this.undecided) continue;
        const approves = this.random.fork(`decide ${key}`).percent(70);
        if (approves) this.observed.approvedAt[key] ??= performance.now();
        await client.mutate('approvalDecide', { id, decision: approves ? 'APPROVE' : 'REJECT' });
      }
    });
  }

  /** Gives the run's id. */
  private async acknowledge(
    { agent, calls }: Order,
    input: { idempotencyKey: string; params: object; session?: string },
    signal: AbortSignal,
  ): Promise<string> {
    const key = input.idempotencyKey;
    const random = this.random.fork(`acknowledge ${key}`);
    const answer = await insist(signal, () =>
      new AgentClient(this.cluster.client(random), agent).dispatch(
        input,
        'id version { id } snapshot { digest }',
      ),
    );
    const { id, version, snapshot } = succeeded(answer).run;
    this.observed.acknowledged.push({
      key,
      calls,
      id,
      versionId: version?.id ?? null,
      snapshot: snapshot?.digest ?? null,
    });
    return id;
  }

  private async keepDoing(
    name: string,
    meanPauseMs: number,
    signal: AbortSignal,
    act: (client: Client, random: Random) => Promise<void>,
  ): Promise<void> {
    const random = this.random.fork(name);
    while (!signal.aborted) {
      await act(this.cluster.client(random), random).catch(unlessOutage);
      await delay(random.below(2 * meanPauseMs), null, { signal }).catch(() => undefined);
    }
  }

  /** A slow build and then a quick one, so that they often end in the wrong order. Some never compile. */
  private async deploy(client: Client, random: Random): Promise<void> {
    const name = random.pick(NAMES);
    for (const ballastLines of [3000, 0]) {
      const code = this.newCode(name, ballastLines) + (random.percent(15) ? ')(' : '');
      await new AgentClient(client, name).deploy({ [entrypointOf(name)]: code }, { wait: false });
    }
  }

  private async rollBack(client: Client, random: Random): Promise<void> {
    const agent = new AgentClient(client, random.pick(NAMES));
    const { versions } = await agent.read('versions(first: 8) { nodes { number } }');
    const rollback = { agent: agent.name, number: random.pick<{ number: number }>(versions.nodes).number };
    const { rollbacks } = this.observed;
    rollbacks.push(rollback);
    const { userErrors } = await agent.rollBack(rollback.number);
    if (userErrors.length > 0) rollbacks.splice(rollbacks.indexOf(rollback), 1);
  }

  /** The plan gives the digest first, in case the apply happens and its answer is lost. */
  private async apply(client: Client): Promise<void> {
    const edition = this.editions++;
    const files = projectEdition(this.shopUrl, edition);
    this.observed.editions[succeeded(await sendProject(client, 'snapshotPlan', files)).digest] = edition;
    await applyProject(client, files);
  }

  private async flip(client: Client, random: Random): Promise<void> {
    const name = random.pick(CALLERS);
    if (random.percent(25)) {
      await client.setFlag(false);
      await new AgentClient(client, name).save(this.newCode(name));
      await delay(1000);
    }
    await client.setFlag(true);
  }

  private async nextStamp(): Promise<void> {
    const specs = [`stamp==${STAMPS[this.stamps++ % STAMPS.length]}`];
    await this.cluster.client(this.random).must('singleFilePackagesSet', { runtime: 'PYTHON', specs });
  }

  private newCode(agent: AgentName, ballastLines = 0): string {
    return codeOf(agent, `code-${++this.markers}`, ballastLines);
  }
}
