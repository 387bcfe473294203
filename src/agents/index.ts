export * from './agent.entity.js';
export { AgentPayload, AgentRef, AgentType } from './agent.graphql.js';
export { AGENT } from './agent.store.js';
export * from './agents.module.js';
export * from './agents.service.js';
