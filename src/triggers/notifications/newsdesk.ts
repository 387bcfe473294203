import { Injectable, type OnModuleInit } from '@nestjs/common';
import { AgentsService } from '../../agents/index.js';
import { CHORES, Queue, type Topic } from '../../platform/queue/index.js';
import {
  ApprovalRequested,
  ApprovalsService,
  RunEnded,
  RunsService,
  RunStatus,
  WaitKind,
  type RunSummary,
} from '../../runs/index.js';
import { CanaryWithdrawn, VersionFailed, VersionsService, type Version } from '../../versions/index.js';
import { ScheduleFailed } from '../schedules/schedule.job.js';
import { NotificationEvent } from './notifier.entity.js';
import { Outbox, type Report } from './outbox.js';
import { SuccessWatch } from './success-watch.js';

/** Turns the events of other modules into notifications. None holds params, arguments or output. */
@Injectable()
export class Newsdesk implements OnModuleInit {
  constructor(
    private readonly queue: Queue,
    private readonly outbox: Outbox,
    private readonly agents: AgentsService,
    private readonly versions: VersionsService,
    private readonly runs: RunsService,
    private readonly approvals: ApprovalsService,
    private readonly successes: SuccessWatch,
  ) {}

  onModuleInit(): void {
    this.report(ApprovalRequested, ({ approvalId }) => this.personNeeded(approvalId));
    this.report(
      RunEnded,
      ({ runId }) => this.runEnded(runId),
      ({ status, local }) =>
        !local &&
        (status === RunStatus.FAILED || (status === RunStatus.SUCCEEDED && this.successes.mayBeWanted)),
    );
    this.report(VersionFailed, ({ versionId }) =>
      this.ofVersion(versionId, NotificationEvent.DEPLOY_FAILED, 'failed to deploy', ({ failure }) => ({
        stage: failure?.stage,
        errors: failure?.faults,
      })),
    );
    this.report(CanaryWithdrawn, ({ versionId, reason }) =>
      this.ofVersion(versionId, NotificationEvent.DEPLOY_WITHDRAWN, 'was withdrawn', () => ({ reason })),
    );
    this.report(ScheduleFailed, ({ firingId, schedule, error }) => {
      const { environment, name, agent, workflow } = schedule;
      const text = `The schedule ${name} could not start its run: ${error.code}.`;
      const data = { schedule: name, agent, workflow, error };
      return {
        event: NotificationEvent.SCHEDULE_FAILED,
        environment,
        subject: firingId,
        text,
        page: 'triggers',
        data,
      };
    });
  }

  private report<Event extends object>(
    topic: Topic<Event>,
    write: (event: Event) => Report | null | Promise<Report | null>,
    wants?: (event: Event) => boolean,
  ): void {
    this.queue.subscribe(topic, {
      task: `report:${topic.name}`,
      lane: CHORES,
      wants,
      handle: async (event) => {
        const news = await write(event);
        if (news) await this.outbox.post(news);
      },
    });
  }

  private async personNeeded(approvalId: string): Promise<Report | null> {
    const approval = await this.approvals.load(approvalId);
    const run = approval && (await this.runs.loadSummary(approval.runId));
    if (!run || run.local) return null;
    const { kind, uses, description: question, expiresAt } = approval;
    const report =
      kind === WaitKind.QUESTION
        ? this.ofRun(run, NotificationEvent.QUESTION_ASKED, 'has a question', {
            questionId: approvalId,
            question,
            expiresAt,
          })
        : this.ofRun(run, NotificationEvent.APPROVAL_NEEDED, `waits for approval of ${uses}`, {
            approvalId,
            uses,
            expiresAt,
          });
    return { ...(await report), subject: approvalId };
  }

  private async runEnded(runId: string): Promise<Report | null> {
    const run = await this.runs.loadSummary(runId);
    // A step's end is reported once, as its workflow's. A parent may never ask whether another child failed.
    if (!run || run.step !== null || (run.parentId && !run.error)) return null;
    const { error } = run;
    return error
      ? this.ofRun(run, NotificationEvent.RUN_FAILED, `failed: ${error.code}`, { error })
      : this.ofRun(run, NotificationEvent.RUN_SUCCEEDED, 'succeeded', {});
  }

  private async ofVersion(
    id: string,
    event: NotificationEvent,
    happened: string,
    detail: (version: Version) => object,
  ): Promise<Report | null> {
    const version = await this.versions.load(id);
    if (!version) return null;
    const { environment, agentName: agent, number } = version;
    const text = `v${number} of ${agent} ${happened}.`;
    const page = `agents/${agent}/versions/${number}`;
    return {
      event,
      environment,
      subject: id,
      text,
      page,
      data: { agent, version: number, ...detail(version) },
    };
  }

  private async ofRun(
    run: RunSummary,
    event: NotificationEvent,
    happened: string,
    detail: object,
  ): Promise<Report> {
    const { id: runId, environment, agentId, workflow } = run;
    const agent = (agentId && (await this.agents.loadSummary(agentId))?.name) ?? null;
    const text = `A run of ${agent ?? workflow} ${happened}.`;
    return {
      event,
      environment,
      subject: runId,
      text,
      page: `runs/${runId}`,
      data: { runId, agent, workflow, ...detail },
    };
  }
}
