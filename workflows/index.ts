export { batch } from './batch.js';
export { followPullRequests } from './follow.js';
export { workflowByName as default } from './orchestrator.js';
export { revise } from './revise.js';
export { specialist } from './specialist.js';
export * from './types.js';
