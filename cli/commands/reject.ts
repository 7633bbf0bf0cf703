import { type DecisionOptions, sendDecision } from '../session/approval.js';

export default function reject(run: string, options: DecisionOptions): Promise<void> {
  return sendDecision('reject', run, options);
}
