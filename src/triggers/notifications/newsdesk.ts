import { Injectable, type OnModuleInit } from '@nestjs/common';
import { AgentsService } from '../../agents/index.js';
import { CHORES, Queue, type Topic } from '../../platform/queue/index.js';
import {
  ApprovalRequested,
  ApprovalsService,
  maskCallbacks,
  RunEnded,
  RunsService,
  RunStatus,
  type RunSummary,
} from '../../runs/index.js';
import { CanaryWithdrawn, VersionFailed, VersionsService, type Version } from '../../versions/index.js';
import { ScheduleFailed } from '../schedules/schedule.job.js';
import { NotificationEvent } from './notifier.entity.js';
import { Outbox, type News } from './outbox.js';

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
  ) {}

  onModuleInit(): void {
    this.report(ApprovalRequested, NotificationEvent.APPROVAL_NEEDED, ({ approvalId }) =>
      this.approvalNeeded(approvalId),
    );
    this.report(
      RunEnded,
      NotificationEvent.RUN_FAILED,
      ({ runId }) => this.runFailed(runId),
      ({ status }) => status === RunStatus.FAILED,
    );
    this.report(VersionFailed, NotificationEvent.DEPLOY_FAILED, ({ versionId }) =>
      this.ofVersion(versionId, 'failed to deploy', ({ failure }) => ({
        stage: failure?.stage,
        errors: failure?.faults,
      })),
    );
    this.report(CanaryWithdrawn, NotificationEvent.DEPLOY_WITHDRAWN, ({ versionId, reason }) =>
      this.ofVersion(versionId, 'was withdrawn', () => ({ reason })),
    );
    this.report(ScheduleFailed, NotificationEvent.SCHEDULE_FAILED, ({ firingId, schedule, error }) => {
      const { environment, name, agent, workflow } = schedule;
      const text = `The schedule ${name} could not start its run: ${error.code}.`;
      return { environment, subject: firingId, text, data: { schedule: name, agent, workflow, error } };
    });
  }

  private report<Event extends object>(
    topic: Topic<Event>,
    as: NotificationEvent,
    write: (event: Event) => News | null | Promise<News | null>,
    wants?: (event: Event) => boolean,
  ): void {
    this.queue.subscribe(topic, {
      task: `report:${topic.name}`,
      lane: CHORES,
      wants,
      handle: async (event) => {
        const news = await write(event);
        if (news) await this.outbox.post(as, news);
      },
    });
  }

  private async approvalNeeded(approvalId: string): Promise<News | null> {
    const approval = await this.approvals.load(approvalId);
    const run = approval && (await this.runs.load(approval.runId));
    if (!run) return null;
    const { uses, expiresAt } = approval;
    const about = await this.about(run);
    const text = `A run of ${about.agent ?? about.workflow} waits for approval of ${uses}.`;
    return {
      environment: run.environment,
      subject: approvalId,
      text,
      data: { approvalId, uses, expiresAt, ...about },
    };
  }

  private async runFailed(runId: string): Promise<News | null> {
    const run = await this.runs.load(runId);
    // A step's failure is reported once, as its workflow's. A parent may never ask how another child ended.
    if (!run?.error || run.step !== null) return null;
    const about = await this.about(run);
    const text = `A run of ${about.agent ?? about.workflow} failed: ${run.error.code}.`;
    return {
      environment: run.environment,
      subject: runId,
      text,
      data: { ...about, error: maskCallbacks(run.error) },
    };
  }

  private async ofVersion(
    id: string,
    happened: string,
    detail: (version: Version) => object,
  ): Promise<News | null> {
    const version = await this.versions.load(id);
    if (!version) return null;
    const { environment, agentName: agent, number } = version;
    const text = `v${number} of ${agent} ${happened}.`;
    return { environment, subject: id, text, data: { agent, version: number, ...detail(version) } };
  }

  private async about({
    id,
    agentId,
    workflow,
  }: RunSummary): Promise<Record<'runId' | 'agent' | 'workflow', string | null>> {
    const agent = agentId === null ? null : await this.agents.load(agentId);
    return { runId: id, agent: agent?.name ?? null, workflow };
  }
}
