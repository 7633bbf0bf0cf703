import type { Landing, Result } from './result.js';

/** The workflow that follows a run's pull requests until each is merged or closed. */
export const FOLLOW_WORKFLOW = 'followPullRequests';

/** How that workflow's `step` begins after a fault. */
export const RETRYING = 'will try again';

export const toFollowId = (runId: string) => `${runId}/pull-requests`;

/** What in a run's result can change after it has ended, as CI reports and pull requests are merged. */
export type Standing = Pick<Result, 'status' | 'verified' | 'summary' | 'repos' | 'checks' | 'warnings'> &
  Partial<Pick<Result, 'lessons'>>;

/** The memo `following` of that workflow. Its `progress` memo has the tokens that the run has used in all. */
export interface Following {
  runId: string;
  workspace: string;
  landings: Landing[];
  standing: Standing;
}
