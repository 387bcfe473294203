import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { ConnectionOpts, Sandbox } from 'e2b';
import { HttpSettings, Proxies } from '../../platform/http/index.js';
import { messageOf } from '../../platform/index.js';
import { HandBack } from '../../platform/queue/index.js';
import { SandboxUnavailableError } from '../sandbox.js';
import { E2bSettings } from './e2b.settings.js';
import { Machine, pauseBefore } from './machine.js';

/** About six seconds, after which the work waits in the queue, where a cancel or a drain can reach it. */
const TRIES_WHILE_BUSY = 7;
/** Each guest's stream holds one, and its input needs another. The SDK's own 200 would leave 200 guests with no input. */
const CONNECTIONS = 8192;

/** E2B has no room for another sandbox just now. That is no fault of the job's, so it costs no try. */
export class AccountBusyError extends HandBack {}

export class UnknownSourceError extends SandboxUnavailableError {}

/** The operator's account with E2B, and the machines that this process holds there. */
@Injectable()
export class Account implements OnApplicationShutdown {
  private readonly machines = new Set<Machine>();

  constructor(
    private readonly settings: E2bSettings,
    private readonly http: HttpSettings,
  ) {}

  /** Starts a machine that has no network, from a template or a snapshot. Its caller has to end it. */
  async start(source: string): Promise<Machine> {
    // The SDK takes this from nowhere else.
    process.env.E2B_ENVD_RPC_CONNECTIONS ??= `${CONNECTIONS}`;
    const sdk = await import('e2b');
    const leaseMs = this.settings.leaseSeconds * 1000;
    const machine = new Machine(sdk, await this.create(source, leaseMs), leaseMs);
    this.machines.add(machine);
    machine.gone.addEventListener('abort', () => this.machines.delete(machine));
    return machine;
  }

  async deleteSnapshot(id: string): Promise<void> {
    const { Sandbox } = await import('e2b');
    await Sandbox.deleteSnapshot(id, await this.connection());
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([...this.machines].map((machine) => machine.end()));
  }

  private async create(source: string, timeoutMs: number): Promise<Sandbox> {
    const { Sandbox, AuthenticationError, RateLimitError, SandboxError, ServiceBusyError } =
      await import('e2b');
    const connection = await this.connection();
    for (let tries = 1; ; tries++) {
      try {
        return await Sandbox.create(source, {
          ...connection,
          timeoutMs,
          lifecycle: { onTimeout: 'kill' },
          allowInternetAccess: false,
          network: { allowPublicTraffic: false },
          metadata: { owner: 'pawl' },
        });
      } catch (error) {
        if (error instanceof AuthenticationError)
          throw new SandboxUnavailableError('E2B refuses the key. Correct E2B_API_KEY.');
        if (error instanceof SandboxError && error.statusCode === 404)
          throw new UnknownSourceError(
            `E2B has no template "${source}". Build it as docs/guides/e2b.md says, or set PAWL_E2B_TEMPLATE.`,
          );
        const message = `E2B started no sandbox (${messageOf(error)}).`;
        if (!(error instanceof RateLimitError || error instanceof ServiceBusyError))
          throw new SandboxUnavailableError(message);
        // The SDK itself waits only for a refusal that says how long, and that of a full account does not.
        if (tries === TRIES_WHILE_BUSY) throw new AccountBusyError(message);
        await delay(pauseBefore(tries));
      }
    }
  }

  private async connection(): Promise<ConnectionOpts> {
    const { apiKey, domain, apiUrl, sandboxUrl } = this.settings;
    if (!apiKey)
      throw new SandboxUnavailableError('PAWL_SANDBOX is e2b, which needs a key. Set E2B_API_KEY.');
    // With E2B_DEBUG, the SDK would run every command on this machine.
    const direct = { apiKey, domain, apiUrl, sandboxUrl, debug: false };
    const { ConnectionConfig } = await import('e2b');
    // The SDK has one proxy for the API and the machines.
    const { protocol, hostname, port } = new URL(new ConnectionConfig(direct).apiUrl);
    const proxy = new Proxies(this.http).find(
      protocol,
      hostname,
      Number(port) || (protocol === 'https:' ? 443 : 80),
    );
    return { ...direct, proxy: proxy?.href };
  }
}
