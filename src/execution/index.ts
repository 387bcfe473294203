export * from './execution.module.js';
export { CodeAgentRunner, launchAgent } from './code-agent.runner.js';
export { Provisions } from './provisions.js';
