import type { TemplateSource } from '../../contracts/template.js';
import { columns, entity } from './inputs.js';

export const documentColumns: TemplateSource = {
  name: 'document-columns',
  summary: 'Describes columns, in given words or from what the code does with them.',
  title: 'Document {columns} of {entity}',
  keywords: [
    'document',
    'describe',
    'docs',
    'documentation',
    'add docs',
    'add documentation',
    'add description',
    'write description',
  ],
  goal: 'Give each column a description, in the requested words if there are any, where this repository keeps descriptions. Change no code.',
  inputs: {
    entity,
    columns,
    description: { kind: 'text', optional: true, ask: 'What should the description say?' },
    descriptions: { kind: 'mapping', optional: true, ask: 'What should each description say?' },
  },
  search: { follow: 'columns', edit: ['describes'] },
  mustHold: 'described',
  alreadyThere: { meaning: 'Each column has a description already.' },
  draft: true,
  stages: [
    {
      name: 'documentation',
      specialists: ['documentation'],
      tasks: { documentation: 'Describe each of the columns.' },
    },
  ],
  owner: 'documentation',
  example: { entity: 'visits', columns: ['page_count'] },
};
