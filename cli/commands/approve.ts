import { type DecisionOptions, sendDecision } from '../session/approval.js';

export default function approve(run: string, options: DecisionOptions): Promise<void> {
  return sendDecision('approve', run, options);
}
