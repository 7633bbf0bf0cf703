import { rolloutOf } from '../../../activities/rollout/index.js';
import { deciding, flowsOf } from '../compatibility/change.js';

export const stepsFor = async (changes, decisions = deciding()) =>
  rolloutOf(changes, decisions, await flowsOf(changes));
