export * from './execution.module.js';
export { CodeAgentRunner } from './code-agent.runner.js';
