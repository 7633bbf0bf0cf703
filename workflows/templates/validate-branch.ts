import type { TemplateSource } from '../../contracts/template.js';
import { branch } from './inputs.js';

export const validateBranch: TemplateSource = {
  name: 'validate-branch',
  summary: "Runs every repository's checks on anyone's branch, and tells new failures from old.",
  title: 'Validate {branch}',
  keywords: ['validate', 'verify', 'run checks', 'run tests', 'check'],
  goal: 'Say which files are to blame for each check that the branch makes fail.',
  inputs: { branch },
  mustHold: 'merged',
  alreadyThere: { meaning: 'The base holds the branch already.' },
  report: 'checks',
  stages: [{ name: 'validation', specialists: ['validation'], checks: true }],
  owner: 'validation',
  example: { branch: 'add-campaign' },
};
