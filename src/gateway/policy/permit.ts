import type { CallName, Model, Operation, Tool } from '../../projects/index.js';
import type { Gate } from '../../runs/index.js';
import type { Endpoint } from '../models/endpoints.js';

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
}

export type Permit = ToolPermit | ModelPermit | { kind: 'listing'; name: string; tool: Tool };
