export * from './approval.entity.js';
export * from './approvals.module.js';
export * from './approvals.service.js';
export * from './suspensions.js';
export type { ApprovalSummary } from './approval.store.js';
