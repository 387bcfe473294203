import type { CallName, Model, Operation, Tool } from '../../projects/index.js';
import type { Gate } from '../../runs/index.js';
import type { Endpoint } from '../models/endpoints.js';
import type { GrantedPower } from '../models/vendor-powers.js';

export interface ToolPermit {
  kind: 'tool';
  name: CallName;
  tool: Tool;
  operation: Operation;
  gate: Gate | null;
}

export interface ModelPermit {
  kind: 'model';
  model: Model;
  endpoint: Endpoint;
  /** Where the provider serves the endpoint, below its base URL. */
  root: string;
  /** The vendor's own tools that the request uses. */
  powers: GrantedPower[];
  /** For a list of models: the ids that the caller may see. */
  listed?: string[];
}

export type Permit = ToolPermit | ModelPermit | { kind: 'listing'; name: string; tool: Tool };
