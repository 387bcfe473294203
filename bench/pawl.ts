import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { request } from 'undici';
import { Client, succeeded, type AgentClient } from '../test/support/client.js';
import { folderOf } from '../test/support/folders.js';
import { applyProject, projectOf } from '../test/support/project.js';
import type { Model } from './model.js';
import { assertPrinted, filesOf, type Workload } from './workloads.js';

const ADMIN_KEY = 'the-admin-key-of-the-benchmark';
/** Each process has a data folder of its own, and they may share a database. */
export const PAWL_ENCRYPTION_KEYS = 'the-encryption-key-of-the-benchmark';

/** `pawl serve` in a process of its own, and a client with an ordinary API key. */
export class Pawl extends Client {
  private readonly agents = new Map<Workload, AgentClient>();
  /** Those that may call the model. */
  private readonly granted: AgentClient[] = [];

  private constructor(
    readonly child: ChildProcess,
    readonly admin: Client,
    key: string | undefined,
    private readonly model: Model,
  ) {
    super(admin.url, key);
  }

  static async start(database: string, variables: Record<string, string>, model: Model): Promise<Pawl> {
    const child = spawn(process.execPath, [resolve('dist/src/cli/main.js'), 'serve', '--port', '0'], {
      cwd: folderOf(),
      stdio: ['ignore', 'pipe', 'inherit'],
      env: {
        ...process.env,
        PAWL_RATE_LIMIT: '0',
        ...variables,
        DATABASE_URL: database,
        AGENT_VERSIONED_DISPATCH_ENABLED: 'true',
        PAWL_ADMIN_KEY: ADMIN_KEY,
        PAWL_ENCRYPTION_KEYS,
        PAWL_DATA_DIR: folderOf(),
        PAWL_EGRESS_ALLOW: '127.0.0.1',
      },
    });
    const kill = (): boolean => child.kill();
    process.once('exit', kill);
    child.once('exit', () => process.off('exit', kill));
    for await (const line of createInterface(child.stdout)) {
      const url = /serving (http:\S+)\/graphql/.exec(line)?.[1];
      if (!url) continue;
      setImmediate(() => child.stdout.pipe(process.stderr));
      const admin = new Client(url, ADMIN_KEY);
      return new Pawl(
        child,
        admin,
        (await admin.withScopes(['READ', 'RUN', 'DEPLOY', 'APPLY', 'APPROVE'])).key,
        model,
      );
    }
    throw new Error('Pawl did not start.');
  }

  /** The client shares the machine with what it measures, and `fetch` would cost it several times as much. */
  override async request(query: string, variables: object = {}): ReturnType<Client['request']> {
    const { statusCode, body } = await request(`${this.url}/graphql`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${this.key}` },
      body: JSON.stringify({ query, variables }),
    });
    return { status: statusCode, ...((await body.json()) as object) };
  }

  /** A new agent that serves the workload. */
  async deploy(workload: Workload): Promise<AgentClient> {
    return (await this.deployMany(workload, 1))[0] as AgentClient;
  }

  /** New agents that serve the workload, each with code of its own. Those with packages may call the model. */
  async deployMany(workload: Workload, count: number): Promise<AgentClient[]> {
    const { runtime, packages } = workload;
    if (packages.length > 0) await this.admin.must('packageAllow', { runtime, specs: packages });
    const agents: AgentClient[] = [];
    while (agents.length < count) agents.push(await this.deployed(filesOf(workload, -agents.length)));
    if (packages.length > 0) {
      this.granted.push(...agents);
      await this.grantModel();
    }
    return agents;
  }

  /** Applies the project that grants the model, with these further agents in it. */
  async grantModel(others: Record<string, object> = {}): Promise<void> {
    const specs = this.model.grantedTo(this.granted);
    await applyProject(this, projectOf({ ...specs, agents: { ...specs.agents, ...others } }));
  }

  /** The one agent that the rows share for this workload. */
  async agentFor(workload: Workload): Promise<AgentClient> {
    // Another row may have applied a project of its own.
    if (this.agents.has(workload) && workload.packages.length > 0) await this.grantModel();
    const agent = this.agents.get(workload) ?? (await this.deploy(workload));
    this.agents.set(workload, agent);
    return agent;
  }

  async runChecked(agent: AgentClient, workload: Workload): Promise<void> {
    const { run } = succeeded(await agent.dispatch({ wait: true }, 'error { message } logText'));
    assertPrinted(workload, run.error?.message ?? run.logText);
  }

  async stop(): Promise<void> {
    if (this.child.kill()) await once(this.child, 'exit');
  }
}
