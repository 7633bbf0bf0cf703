import type { TemplateSource } from '../../contracts/template.js';
import { entity } from './inputs.js';

export const driftReport: TemplateSource = {
  name: 'drift-report',
  summary: 'Reports the fields that some stages of an entity have and others lack.',
  title: 'Report drift in {entity}',
  keywords: ['drift', 'drift report', 'check drift', 'drifted', 'out of step', 'out of sync', 'mismatch'],
  goal: 'Say where the stages of the entity disagree, and which differences look intended.',
  inputs: { entity },
  mustHold: 'agreed',
  alreadyThere: { meaning: 'Every declaration of the entity has the same fields.' },
  report: 'drift',
  stages: [
    {
      name: 'assessment',
      specialists: ['assessment'],
      tasks: { assessment: 'Explain each difference between the stages.' },
    },
  ],
  owner: 'assessment',
  example: { entity: 'visits' },
};
