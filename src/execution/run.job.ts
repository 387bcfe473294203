import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { Interlude } from '../gateway/index.js';
import { outlastOutage, Signals } from '../platform/database/index.js';
import { LogBuffer, MIB, withAbort } from '../platform/index.js';
import { HandBack, Queue, type WithoutSlot } from '../platform/queue/index.js';
import {
  AttemptsService,
  Endings,
  failed,
  runLane,
  RunLogsService,
  RunQueued,
  RunSettings,
  RunStatus,
  shareOf,
  stopSignal,
  type ClaimedRun,
} from '../runs/index.js';
import { CodeAgentRunner } from './code-agent.runner.js';
import { Interludes } from './interludes.js';
import { RunNeeds } from './run-needs.js';
import { WorkflowRunner } from './workflows/workflow.runner.js';

const CANCELLED = { status: RunStatus.CANCELLED } as const;
/** What an attempt may still log when the earlier ones have used up the run's limit. */
const LAST_WORDS_BYTES = 16 * 1024;

/** Takes a run from the queue, and sees it through to a stored result. */
@Injectable()
export class RunJob implements OnModuleInit {
  constructor(
    private readonly queue: Queue,
    private readonly signals: Signals,
    private readonly settings: RunSettings,
    private readonly attempts: AttemptsService,
    private readonly logs: RunLogsService,
    private readonly endings: Endings,
    private readonly codeAgents: CodeAgentRunner,
    private readonly workflows: WorkflowRunner,
    private readonly interludes: Interludes,
    private readonly needs: RunNeeds,
  ) {}

  onModuleInit(): void {
    this.queue.subscribe(RunQueued, {
      task: 'run',
      lane: runLane(this.settings),
      // A run that waits gives up its turn, so it cannot keep its own child waiting.
      share: (event) => ({ ...shareOf(event), standing: event.standing }),
      needs: ({ runId }) => this.needs.of(runId),
      leave: async ({ runId }, jobId) => {
        if (!(await this.attempts.unclaim(runId, jobId))) throw new HandBack('Any worker can end it.');
      },
      handle: ({ runId }, stopping, jobId, withoutSlot) =>
        withAbort(stopping, (controller) => this.handle(runId, jobId, controller, withoutSlot)),
      giveUp: async ({ runId }, jobId) => {
        const run = await this.attempts.claim(runId, jobId);
        if (run)
          await this.endings.finish(
            run,
            failed('PLATFORM_ERROR', "Its workers kept failing. The server's log has the cause."),
          );
      },
    });
  }

  private async handle(
    runId: string,
    jobId: string,
    controller: AbortController,
    withoutSlot: WithoutSlot,
  ): Promise<void> {
    // The watch begins before the claim, so no cancel can fall between them.
    const unwatch = this.signals.watch(stopSignal(runId), () => void stopIfUnwanted().catch(() => undefined));
    const claiming = this.attempts.claim(runId, jobId);
    const stopIfUnwanted = async (): Promise<void> => {
      const run = await claiming;
      if (run && !(await this.attempts.mayContinue(run))) controller.abort(CANCELLED);
    };
    try {
      const run = await claiming;
      if (!run) return;
      if (run.cancelRequested) return void (await this.endings.finish(run, CANCELLED));
      this.needs.assertDriver(run);
      await this.attempt(run, jobId, controller.signal, withoutSlot);
    } finally {
      unwatch();
    }
  }

  private async attempt(
    run: ClaimedRun,
    jobId: string,
    signal: AbortSignal,
    withoutSlot: WithoutSlot,
  ): Promise<void> {
    this.needs.assertKey(run);
    const earlier = run.attempt > 1 ? await this.logs.bytesOf(run) : 0;
    const room = Math.max(this.settings.maxLogMib * MIB - earlier, LAST_WORDS_BYTES);
    const log = new LogBuffer(room, (text) => this.attempts.log(run, text));
    const runner = run.agentId === null ? this.workflows : this.codeAgents;
    const stepAside = (): Interlude | null => this.interludes.begin(jobId, shareOf(run), withoutSlot);
    const ending = await runner
      .run({ run, signal, log: log.write, stepAside }, withoutSlot)
      .catch(async (error: unknown) => {
        if (signal.reason === CANCELLED) return CANCELLED;
        // The queue hands the job to the next worker, which starts the run again.
        await this.attempts.log(run, await log.close());
        throw error;
      });
    const rest = await log.close();
    await outlastOutage(() => this.endings.finish(run, ending, rest), signal);
  }
}
