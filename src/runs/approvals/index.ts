export {
  ApprovalStatus,
  closed as approvalClosed,
  type Approval,
  type ApprovalSummary,
  type Gate,
} from './approval.js';
export * from './approvals.module.js';
export * from './approvals.service.js';
export * from './questions.service.js';
