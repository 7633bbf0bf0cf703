export { writePullRequestBody } from './body.js';
export { findReviewers } from './code-owners.js';
export { connectForge } from './connect.js';
export type { Comment, CommitStatus, Forge, PullRequest } from './driver/forge.js';
export { findPullRequestTemplate } from './template.js';
