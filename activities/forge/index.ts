export { pullRequestBody } from './body.js';
export { reviewersOf } from './code-owners.js';
export { forgeOf } from './connect.js';
export type { Comment, CommitStatus, Forge, PullRequest } from './forge.js';
export { pullRequestTemplate } from './template.js';
