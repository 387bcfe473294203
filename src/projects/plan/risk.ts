import type { Json } from '../../platform/pure.js';

export enum Severity {
  /** It provably only narrows, or only describes. */
  LOW = 'LOW',
  /** Another model, reworded instructions, or a variable. */
  MEDIUM = 'MEDIUM',
  /** Everything else. */
  HIGH = 'HIGH',
}

export type Category =
  | 'approval'
  | 'budget'
  | 'description'
  | 'effect'
  | 'endpoint'
  | 'grant'
  | 'instructions'
  | 'manifest'
  | 'model'
  | 'resource'
  | 'safety'
  | 'schema'
  | 'variable'
  | 'workflow';

/** One change between two snapshots, and how much care it needs. */
export interface Risk {
  severity: Severity;
  category: Category;
  /** Such as `Agent "triage"`. */
  resource: string;
  /** The keys below its `spec`, with dots between. Empty for the resource as a whole. */
  path: string;
  message: string;
  before?: Json;
  after?: Json;
}
