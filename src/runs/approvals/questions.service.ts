import { Injectable } from '@nestjs/common';
import { Scope, type Caller } from '../../access/index.js';
import { assertValid, DomainError, isRecord, throwFaults, type JsonObject } from '../../platform/index.js';
import { resolveAgentParams, type ParamField } from '../../versions/index.js';
import type { Run } from '../run.entity.js';
import { RunsService } from '../runs.service.js';
import { WaitKind, WaitStatus } from '../waits/wait.entity.js';
import { Waits } from '../waits/waits.js';
import { QuestionAnswerInput } from './approval.graphql.js';
import { closed } from './approval.js';
import { ApprovalsService } from './approvals.service.js';

@Injectable()
export class QuestionsService {
  constructor(
    private readonly approvals: ApprovalsService,
    private readonly runs: RunsService,
    private readonly waits: Waits,
  ) {}

  /** An answer that does not fit the question's fields is refused, and the question stays open. */
  async answer(caller: Caller, input: QuestionAnswerInput): Promise<Run> {
    const question = await this.approvals.find(caller, input.id, Scope.APPROVE);
    if (question?.kind !== WaitKind.QUESTION)
      throw new DomainError('QUESTION_NOT_FOUND', 'There is no question with this id.', { field: 'id' });
    assertValid(QuestionAnswerInput, input);
    if (question.status !== WaitStatus.PENDING) throw closed(question);
    const given = input.answer;
    if (!isRecord(given)) {
      const message = 'The answer must be a JSON object, with a value for each of the fields.';
      throw new DomainError('INVALID_INPUT', message, { field: 'answer' });
    }
    const fields = question.arguments.fields as unknown as ParamField[];
    const { values, faults } = await resolveAgentParams(question.environment, fields, given as JsonObject);
    throwFaults(faults);
    const settled = await this.waits.settle(question, {
      status: WaitStatus.ANSWERED,
      answerJson: JSON.stringify(values),
      decidedBy: caller.actor,
      comment: input.comment || null,
    });
    if (!settled) throw closed((await this.approvals.load(question.id)) ?? question);
    return this.runs.get(caller, question.runId);
  }
}
