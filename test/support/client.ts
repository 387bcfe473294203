import { randomUUID } from 'node:crypto';
import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import { uploadsOf, type Files } from './folders.js';

export const USER_ERRORS = 'userErrors { code message field stage file line }';
export const RUN = 'id status attempt output params logText error { code message } version { number }';
const DEPLOYMENT =
  'activated version { id number status imageRef legacy buildLog packages { name version } } agent { code activeVersion { number } }';

/** Talks to a server as a user's program would. Each operation asks for one root field. */
export class Client {
  constructor(
    public url: string,
    readonly key: string | undefined,
  ) {}

  /** The whole answer, errors and all. */
  async request(
    query: string,
    variables: object = {},
  ): Promise<{ status: number; data?: any; errors?: any[] }> {
    const response = await fetch(`${this.url}/graphql`, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(this.key && { authorization: `Bearer ${this.key}` }),
      },
      body: JSON.stringify({ query, variables }),
    });
    return { status: response.status, ...JSON.parse(await response.text()) };
  }

  /** The root field's value. A GraphQL error is thrown as `CODE: message`. */
  async query(query: string, variables: object = {}): Promise<any> {
    return valueOf(await this.request(query, variables));
  }

  /** The payload, with its `userErrors`. */
  mutate(
    name: string,
    input: object,
    selection = '',
    type = `${name[0]!.toUpperCase()}${name.slice(1)}Input`,
  ) {
    return this.query(
      `mutation ($input: ${type}!) { ${name}(input: $input) { ${selection} ${USER_ERRORS} } }`,
      { input },
    );
  }

  /** The payload of a mutation that has to succeed. */
  async must(...args: Parameters<Client['mutate']>) {
    return succeeded(await this.mutate(...args));
  }

  async *subscribe(query: string, variables: Record<string, unknown> = {}): AsyncGenerator<any> {
    const client = createClient({
      url: `${this.url.replace('http', 'ws')}/graphql`,
      webSocketImpl: WebSocket,
      connectionParams: { authorization: `Bearer ${this.key}` },
      retryAttempts: 0,
    });
    try {
      for await (const answer of client.iterate({ query, variables })) yield valueOf(answer);
    } finally {
      await Promise.resolve(client.dispose()).catch(() => undefined);
    }
  }

  /** A client with a new key. */
  async withScopes(scopes: string[], environment = 'default') {
    const { key } = await this.must('apiKeyCreate', { environment, name: 'test', scopes }, 'key');
    return new Client(this.url, key);
  }

  async createAgent(runtime: 'PYTHON' | 'NODE' = 'PYTHON', name = `agent-${randomUUID().slice(0, 8)}`) {
    await this.must('agentCreate', { name, runtime });
    return new AgentClient(this, name);
  }

  /** A new agent that is serving these files. */
  async deployed(files: Files, name?: string) {
    const agent = await this.createAgent('agent.ts' in files ? 'NODE' : 'PYTHON', name);
    succeeded(await agent.deploy(files));
    return agent;
  }

  setFlag(enabled: boolean, force = false) {
    return this.mutate(
      'flagSet',
      { name: 'AGENT_VERSIONED_DISPATCH_ENABLED', enabled, force },
      'flag { enabled }',
    );
  }

  run(id: string, selection = RUN) {
    return this.query(`query ($id: ID!) { run(id: $id) { ${selection} } }`, { id });
  }

  /** The run, once it has ended or is suspended. */
  async waitForRun(id: string, selection = RUN) {
    for await (const { status } of this.subscribe(
      'subscription ($id: ID!) { runUpdates(id: $id) { status } }',
      { id },
    )) {
      if (status === 'SUSPENDED') break;
    }
    return this.run(id, selection);
  }

  /** The version, once its build has ended. */
  async waitForBuild(id: string) {
    const query =
      'subscription ($id: ID!) { buildProgress(versionId: $id) { version { number status errors { code stage } } } }';
    let last;
    for await (const { version } of this.subscribe(query, { id })) last = version;
    return last;
  }
}

export class AgentClient {
  constructor(
    readonly client: Client,
    readonly name: string,
  ) {}

  /** The same agent, through another server or key. */
  via(client: Client) {
    return new AgentClient(client, this.name);
  }

  deploy(files: Files, options: object = {}) {
    return this.client.mutate(
      'agentDeploy',
      { agent: this.name, files: uploadsOf(files), ...options },
      DEPLOYMENT,
    );
  }

  save(code: string, options: object = {}) {
    return this.client.mutate('agentSave', { agent: this.name, code, ...options }, DEPLOYMENT);
  }

  rollBack(versionNumber: number, options: object = {}) {
    return this.client.mutate('agentRollback', { agent: this.name, versionNumber, ...options }, DEPLOYMENT);
  }

  dispatch(options: object = {}, selection = RUN) {
    return this.client.mutate('runDispatch', { agent: this.name, ...options }, `run { ${selection} }`);
  }

  /** Dispatches and waits. */
  async run(params?: object, selection = RUN) {
    return succeeded(await this.dispatch({ params, wait: true }, selection)).run;
  }

  read(selection: string) {
    return this.client.query(`query ($name: String!) { agent(name: $name) { ${selection} } }`, {
      name: this.name,
    });
  }

  /** Each version's status, by its number. */
  async statuses(): Promise<Record<number, string>> {
    const { versions } = await this.read('versions(first: 200) { nodes { number status } }');
    return Object.fromEntries(versions.nodes.map(({ number, status }: any) => [number, status]));
  }
}

export function succeeded(payload: any) {
  if (payload.userErrors.length > 0) throw new Error(JSON.stringify(payload.userErrors, null, 2));
  return payload;
}

export const codesOf = (payload: any): string[] => payload.userErrors.map(({ code }: any) => code);

function valueOf({ data, errors }: { data?: any; errors?: readonly any[] }) {
  if (errors) throw new Error(`${errors[0].extensions?.code}: ${errors[0].message}`);
  return Object.values(data)[0];
}
