import type { TemplateSource } from '../../contracts/template.js';
import { entity, field } from './inputs.js';

export const impactReport: TemplateSource = {
  name: 'impact-report',
  summary: 'Reports everything that a change to a field would touch.',
  title: 'Report the impact of changing {field} in {entity}',
  keywords: [
    'impact',
    'impact report',
    'impact analysis',
    'what breaks',
    'what would break',
    'who uses',
    'what uses',
    'who reads',
    'what reads',
    'depends on',
    'where used',
  ],
  goal: 'Say what would have to change, and what would break, if the field changed.',
  inputs: { entity, field, change: { kind: 'text', optional: true, ask: 'Which change do you have in mind?' } },
  search: { follow: 'field' },
  mustHold: 'gone',
  alreadyThere: { meaning: 'The field is gone, so no change to it can touch anything.' },
  report: 'sites',
  stages: [
    { name: 'assessment', specialists: ['assessment'], tasks: { assessment: 'Assess the impact, stage by stage.' } },
  ],
  owner: 'assessment',
  example: { entity: 'visits', field: 'referrer' },
};
