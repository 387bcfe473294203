import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { AgentsService, ReleasesService, RunsService, RunStatus, Runtime, Scope, type Caller } from 'pawl';

const agent = 'triage';
/** Where this service may act in Pawl, what it may do there, and its name in the change log. It is no admin. */
const caller: Caller = {
  environment: 'default',
  scopes: [Scope.READ, Scope.DEPLOY, Scope.RUN],
  actor: 'help-desk',
};

const FIRST_RULES = `import pawl

PARAMS = [{"name": "text", "type": "string", "required": True}]

pawl.output("billing" if "invoice" in pawl.params["text"].lower() else "support")
`;

@Injectable()
export class TriageService implements OnApplicationBootstrap {
  constructor(
    private readonly agents: AgentsService,
    private readonly releases: ReleasesService,
    private readonly runs: RunsService,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const found = await this.agents.find(caller, { agent });
    if (!found) await this.agents.create(caller, { name: agent, runtime: Runtime.PYTHON });
    if (!found?.code) await this.changeRules(FIRST_RULES);
  }

  /** Code that does not build throws a `RedeployError`, and the old rules go on serving. */
  async changeRules(code: string): Promise<number | null> {
    const { version } = await this.releases.save(caller, { agent, code });
    return version?.number ?? null;
  }

  async teamFor(text: string): Promise<string> {
    const { status, output } = await this.runs.dispatch(caller, { agent, params: { text }, wait: true });
    return status === RunStatus.SUCCEEDED && typeof output === 'string' ? output : 'unsorted';
  }
}
