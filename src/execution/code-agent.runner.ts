import { Injectable } from '@nestjs/common';
import { ImagesService, type Image } from '../builds/index.js';
import {
  agentVariables,
  Gateway,
  networkOf,
  type Assignment,
  type Host,
  type Part,
  type Performance,
} from '../gateway/index.js';
import { DomainError, Headroom, unlessAborted } from '../platform/index.js';
import { HandBack, type WithoutSlot } from '../platform/queue/index.js';
import { checkAgentOutput, type Hydrated } from '../projects/index.js';
import { failed, RunStatus, type Ending, type ClaimedRun } from '../runs/index.js';
import {
  GUEST,
  Sandbox,
  SandboxWithdrawnError,
  type Launch,
  type PreparedSandbox,
} from '../sandbox/index.js';
import { SnapshotsService } from '../snapshots/index.js';
import { ProcessorShares } from './processor-shares.js';
import { Provisions, type Provision } from './provisions.js';
import { WarmStarts } from './warm-starts.js';

/** On the single-file path nothing was built at save, so these first show when it runs. */
const FAULTS_OF_THE_CODE = ['SYNTAX_ERROR', 'IMPORT_NOT_FOUND'];

/** An image, and the name of the agent that it is of. */
type Program = Image & { name: string };

interface Staged {
  prepare: (snapshot: Hydrated | null, forReplay: Record<string, string> | null) => Promise<PreparedSandbox>;
  launch: (sandbox: PreparedSandbox, host: Host) => Promise<Ending>;
}

/** Runs a hosted agent's code in a fresh sandbox. */
@Injectable()
export class CodeAgentRunner {
  private readonly shares = new ProcessorShares();

  constructor(
    private readonly provisions: Provisions,
    private readonly sandbox: Sandbox,
    private readonly images: ImagesService,
    private readonly gateway: Gateway,
    private readonly snapshots: SnapshotsService,
    private readonly warmStarts: WarmStarts,
    private readonly headroom: Headroom,
  ) {}

  async run(assignment: Assignment, withoutSlot: WithoutSlot): Promise<Ending> {
    try {
      return await this.start(
        await unlessAborted(assignment.signal, this.programOf(assignment.run, withoutSlot)),
        assignment,
      );
    } catch (error) {
      if (!(error instanceof DomainError)) throw error;
      return failed(
        FAULTS_OF_THE_CODE.includes(error.code) ? 'AGENT_ERROR' : 'PLATFORM_ERROR',
        error.message,
      );
    }
  }

  /** Runs the code in the same way, against the journal of a run that has ended. */
  async rehearse(part: Part): Promise<Performance> {
    const program = await unlessAborted(
      part.signal,
      this.programOf(part.run, (work) => work),
    );
    const { prepare, launch } = await this.stage(program, part.run, { rehearses: true });
    return this.gateway.rehearse(part, async (host) =>
      launch(await prepare(host.snapshot, host.replayVariables), host),
    );
  }

  /** From the run's own binding. The agent's pointer is never read again. */
  private async programOf(
    { id, agent, version, code, requirements }: ClaimedRun,
    withoutSlot: WithoutSlot,
  ): Promise<Program> {
    if (agent && version)
      return { ...agent, ...(await this.images.open({ ...agent, ...version }, requirements, withoutSlot)) };
    if (!agent || code === null) throw new DomainError('CODE_LOST', `Run ${id} is bound to no code.`);
    return {
      ...agent,
      ...(await this.images.openSingleFile(agent.runtime, Buffer.from(code), requirements, withoutSlot)),
    };
  }

  private async start(program: Program, assignment: Assignment): Promise<Ending> {
    const { snapshotDigest } = assignment.run;
    const { prepare, launch } = await this.stage(program, assignment.run);
    // If the snapshot cannot be read, the gateway says why.
    const pinned =
      snapshotDigest === null ? null : await this.snapshots.hydrate(snapshotDigest).catch(() => undefined);
    // For a resume, the journal says what the sandbox needs.
    let waiting =
      assignment.run.attempt === 1 && pinned !== undefined ? await prepare(pinned, null) : undefined;
    try {
      return await this.gateway.attend(assignment, async (attempt) => {
        const sandbox =
          waiting ?? (await attempt.offTheClock(prepare(attempt.snapshot, attempt.replayVariables)));
        waiting = undefined;
        return launch(sandbox, attempt).catch((error: unknown) => {
          // One that got no further uses up a try, or a run that outlasts every sandbox would never end.
          throw error instanceof SandboxWithdrawnError && attempt.hasAdvanced
            ? new HandBack(error.message)
            : error;
        });
      });
    } finally {
      await waiting?.discard();
    }
  }

  private async stage(
    { name, entry, ...image }: Program,
    run: ClaimedRun,
    { rehearses = false } = {},
  ): Promise<Staged> {
    const provide = await this.provisions.for(run, name);
    return {
      prepare: (snapshot, forReplay) =>
        this.headroom.whileStarting(
          this.sandbox.prepare({
            ...image,
            principal: this.warmStarts.principalOf(run, snapshot, name),
            callsModels: this.warmStarts.callsModels(snapshot, name),
            network: networkOf(snapshot),
            variables: {
              ...agentVariables(GUEST.origin, snapshot, { ...image, name }),
              ...this.warmStarts.variablesOf(run, image.runtime),
              ...forReplay,
            },
            resources: provide(snapshot).resources,
            resumes: forReplay !== null,
            rehearses,
          }),
        ),
      launch: async (sandbox, host) => {
        const { kills } = this.headroom;
        const ending = await this.shares.during(run.agentId ?? name, (niceness) =>
          launchAgent(sandbox, host, name, {
            entry,
            niceness,
            ...provide(host.snapshot).launch,
            onModules: (modules) => this.warmStarts.note(run, modules),
          }),
        );
        // What the kernel killed may have been this run, or a program that it started. A fault of its own recurs.
        if (this.headroom.kills > kills && 'error' in ending && ending.error?.code === 'AGENT_ERROR')
          throw new Error("The machine ran out of memory, and the kernel killed a sandbox's process.");
        return ending;
      },
    };
  }
}

/** Starts a guest against its host, and checks what it gives. */
export async function launchAgent(
  sandbox: PreparedSandbox,
  attempt: Host,
  name: string,
  script: Pick<Launch, 'entry' | 'niceness' | 'onModules'> & Provision['launch'],
): Promise<Ending> {
  const outcome = await sandbox.start({
    ...script,
    ...attempt.host(name),
    signal: attempt.signal,
    onLog: attempt.log,
  });
  if (outcome.failure) return failed(outcome.failure.code, outcome.failure.message);
  const faults = attempt.snapshot ? await checkAgentOutput(attempt.snapshot, name, outcome.output) : [];
  if (faults.length > 0) return failed('OUTPUT_INVALID', faults.map(({ message }) => message).join(' '));
  return { status: RunStatus.SUCCEEDED, output: outcome.output };
}
