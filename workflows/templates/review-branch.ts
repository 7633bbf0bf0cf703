import type { TemplateSource } from '../../contracts/template.js';
import { branch } from './inputs.js';

export const reviewBranch: TemplateSource = {
  name: 'review-branch',
  summary: "Reviews anyone's branch for broken compatibility and missed hops.",
  title: 'Review {branch}',
  keywords: ['review'],
  goal: 'Find what the branch breaks, and the stages that it should have changed and did not.',
  inputs: { branch },
  mustHold: 'merged',
  alreadyThere: { meaning: 'The base holds the branch already.' },
  report: 'diff',
  stages: [{ name: 'review', specialists: ['review'], tasks: { review: 'Review the diff.' } }],
  owner: 'review',
  example: { branch: 'add-campaign' },
};
