import { Injectable } from '@nestjs/common';
import { launchAgent, Provisions } from '../execution/index.js';
import { agentVariables, networkOf, type Host } from '../gateway/index.js';
import { DomainError } from '../platform/index.js';
import { failed, type ClaimedRun, type Ending } from '../runs/index.js';
import { GUEST } from '../sandbox/index.js';
import type { WorkingCopy } from './messages.js';
import type { Workstation } from './workstation.js';

/** The longest that a timer takes. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** Gives a working copy all that a sandbox would get, but its limits. */
@Injectable()
export class LocalRunner {
  constructor(private readonly provisions: Provisions) {}

  async stage(
    run: ClaimedRun,
    { runtime, entry }: WorkingCopy,
    station: Workstation,
  ): Promise<(host: Host) => Promise<Ending>> {
    const name = run.agent?.name ?? '';
    const provide = await this.provisions.for(run, name);
    return async (host) => {
      const { snapshot, replayVariables, signal } = host;
      const { launch } = provide(snapshot);
      const surroundings = {
        network: networkOf(snapshot),
        variables: { ...agentVariables(GUEST.origin, snapshot, { name, runtime }), ...replayVariables },
        fileIds: Object.keys(launch.files ?? {}),
      };
      try {
        const guest = await station.prepare(surroundings, signal);
        return await launchAgent(guest, host, name, { ...launch, entry, timeoutMs: NO_TIMEOUT_MS });
      } catch (error) {
        if (error instanceof DomainError) return failed(error.code, error.message);
        throw error;
      }
    };
  }
}
