import type { Usage } from '../../contracts/result.js';
import { look } from '../follow/look.js';
import type { Run } from '../state/run.js';
import { markShown } from '../state/shipping.js';
import { takeTightening } from './workspace-edits.js';

/** A stricter workspace file outdates what the pull requests show, which is work for the first look that is not put off. */
export async function lookAtPullRequests(run: Run, dropped: Usage) {
  if (await takeTightening(run)) markShown(run, '');
  return look(run, dropped);
}
