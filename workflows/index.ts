/*
 * Changing a workflow while runs are open
 *
 * Temporal rebuilds an open run by replaying its history, so the code here must issue the same commands in the same order.
 *
 * - These need nothing: a `show`, the web UI's text, an activity's label, a new key in `progress`, an activity's code,
 *   timeouts or retries, and the length of a timer. Nor do specialists, knowledge and templates, which a run has pinned.
 * - An activity's arguments and result may gain optional keys only, since an open run has older ones in its history.
 * - To add, drop, move or rename an activity, a child, a timer, a signal that is sent, a `writeProgress` or a
 *   `writeBeforeWork`, keep both ways: `if (patched('read-gates-before-review')) await gate(run);`. A branch on a new
 *   key of a result, which old histories lack, does as well. Leave each `matchOldHistory` where it is.
 * - A stored format may gain optional keys. Any other change needs a new version, a conversion where the old one is read,
 *   and its row in docs/upgrading.md.
 * - Call a run's activities through `advance` or `perform`, which write the progress and wait out outages.
 * - To end a run, return an ending or throw `BadInput` or an `ApplicationFailure`. Any other error is a bug and holds the
 *   run, so parse what a client sends, and have every `catch` throw again what `isBug`.
 * - Never let a command depend on wording, the machine or the environment.
 *
 * `npm run build && npx vitest run test/releases` replays the releases' histories. Never record a release again.
 */

export { batch } from './batch.js';
export { followPullRequests } from './follow.js';
export { workflowByName as default } from './orchestrator.js';
export { revise } from './revise.js';
export { specialist } from './specialist.js';
export * from './types.js';
