export { batch } from './batch.js';
export { followPullRequests } from './follow.js';
export { unknownType as default } from './orchestrator.js';
export { specialist } from './specialist.js';
export * from './templates/types.js';
