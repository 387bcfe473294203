import { Injectable } from '@nestjs/common';
import { AgentsService } from '../../agents/index.js';
import { DomainError } from '../../platform/index.js';
import { reachableAgents, type Hydrated } from '../../projects/index.js';
import { BindingsService, type Binding } from '../../versions/index.js';

/** Binds, at dispatch, the code of every agent that a run may come to start. */
@Injectable()
export class Delegates {
  constructor(
    private readonly agents: AgentsService,
    private readonly bindings: BindingsService,
  ) {}

  /**
   * `bound` is what the run has chosen already, by name, with null where it leaves the choice open. An agent that has no
   * code to run is left out, so that it does not take down those that may start it. Starting it then fails.
   */
  async bind(
    environment: string,
    pinned: Hydrated | null,
    bound: ReadonlyMap<string, Binding | null>,
    versioned: boolean,
  ): Promise<Map<string, Binding>> {
    const found = new Map<string, Binding>();
    for (const name of pinned ? reachableAgents(pinned.graph, bound.keys()) : []) {
      const binding = bound.get(name) ?? (await this.serving(environment, name, versioned));
      if (binding) found.set(name, binding);
    }
    return found;
  }

  private async serving(environment: string, name: string, versioned: boolean): Promise<Binding | null> {
    const agent = await this.agents.named(environment, name);
    try {
      return agent && (await this.bindings.bind(agent, versioned));
    } catch (error) {
      if (error instanceof DomainError) return null;
      throw error;
    }
  }
}
