import type { TemplateSource } from '../../contracts/template.js';
import { branch } from './inputs.js';

export const reviewBranch: TemplateSource = {
  name: 'review-branch',
  summary: "Says which columns anyone's branch changes, what that breaks, and which hops it misses.",
  title: 'Review {branch}',
  keywords: ['review'],
  goal: 'Find what the branch breaks, and the stages that it should have changed and did not.',
  inputs: {
    branch,
    comment: {
      kind: 'choice',
      choices: ['yes', 'no'],
      optional: true,
      ask: 'Keep the answer in a comment on its pull request?',
    },
  },
  mustHold: 'merged',
  alreadyThere: { meaning: 'The base holds the branch already.' },
  report: 'diff',
  stages: [{ name: 'review', specialists: ['review'], tasks: { review: 'Review the diff.' } }],
  owner: 'review',
  example: { branch: 'add-campaign' },
};
