import type { TemplateSource } from '../../contracts/template.js';
import { columns, entity } from './inputs.js';

export const addTests: TemplateSource = {
  name: 'add-tests',
  summary: 'Gives columns tests, in the style of those that the repository has.',
  title: 'Test {columns} of {entity}',
  keywords: ['test', 'add test', 'unit test', 'add unit test', 'cover'],
  goal: 'Add tests that would fail if these columns were lost or wrong. Change nothing but tests and fixtures.',
  inputs: { entity, columns, expect: { kind: 'text', optional: true, ask: 'What must hold for them?' } },
  search: { follow: 'columns', edit: [] },
  mustHold: 'tested',
  alreadyThere: { meaning: 'Each column has such a test already.' },
  draft: true,
  stages: [{ name: 'testing', specialists: ['testing'], tasks: { testing: 'Write the tests.' } }],
  owner: 'testing',
  example: { entity: 'visits', columns: ['page_count'], expect: 'It is never negative.' },
};
