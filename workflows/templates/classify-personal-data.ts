import type { TemplateSource } from '../../contracts/template.js';
import { columns, entity } from './inputs.js';

export const classifyPersonalData: TemplateSource = {
  name: 'classify-personal-data',
  summary: 'Tags columns as personal data wherever they are declared or described.',
  title: 'Classify {columns} of {entity} as personal data',
  keywords: ['classify', 'pii', 'personal data', 'classify personal data', 'sensitive'],
  goal: "Tag each column with its class of personal data, in the repository's own way, at every stage that holds it. Change no value.",
  inputs: {
    entity,
    columns,
    class: {
      kind: 'choice',
      choices: ['personal', 'identifier', 'sensitive'],
      default: 'personal',
      ask: 'Which class?',
    },
  },
  search: { follow: 'columns', edit: ['declares', 'describes'] },
  mustHold: 'classified',
  alreadyThere: { meaning: 'Each column is tagged already.' },
  draft: true,
  stages: [{ name: 'privacy', specialists: ['privacy'] }],
  owner: 'privacy',
  example: { entity: 'visits', columns: ['referrer'] },
};
