import type { TemplateSource } from '../../contracts/template.js';

export const pipelineMigration: TemplateSource = {
  name: 'pipeline-migration',
  summary: 'Moves the readers of one table, topic or model to another, by a column mapping.',
  title: 'Move the readers of {from} to {to}',
  keywords: ['migrate', 'migration', 'move', 'repoint', 'switch', 'cut over'],
  goal: 'Make every reader of `from` read `to`, with each column renamed as `mapping` says. What the readers put out keeps its names and values. `from` itself stays, as the way back.',
  inputs: {
    from: { kind: 'name', ask: 'Which table, topic or model do the readers use now?' },
    to: { kind: 'name', ask: 'Which should they use?' },
    mapping: { kind: 'mapping', optional: true, ask: 'Which old columns have new names (old: new)?' },
  },
  search: { unit: 'entity', follow: 'from', reach: 'readers' },
  mustHold: 'moved',
  alreadyThere: { meaning: 'Nothing reads the old one any more.' },
  draft: true,
  knowledge: ['practices/pipeline-migrations'],
  stages: [
    {
      name: 'assessment',
      specialists: ['assessment'],
      tasks: { assessment: 'List every reader, the columns that it uses, and all that does not map.' },
    },
    {
      name: 'planning',
      specialists: ['planning'],
      tasks: { planning: 'Write the plan that a person is to approve.' },
      approval: 'the plan',
    },
    { name: 'population', specialists: ['population', 'backfill'] },
    { name: 'validation', specialists: ['validation'], checks: true, command: 'parity' },
    {
      name: 'monitoring',
      specialists: ['monitoring'],
      tasks: { monitoring: 'Add checks that would show `to` falling behind, or drifting from, `from`.' },
      optional: true,
      watch: 'monitor',
    },
  ],
  owner: 'population',
  example: { from: 'visit_totals', to: 'visit_totals_v2', mapping: { n: 'visit_count' } },
};
