import type { TemplateSource } from '../../contracts/template.js';
import { entity, field } from './inputs.js';

export const renameField: TemplateSource = {
  name: 'rename-field',
  summary:
    'Renames a field in two runs: expand adds the new name beside the old, contract drops the old. Or in one, with one-step.',
  title: 'Add {to} beside {field} in {entity}',
  keywords: ['rename', 'change name'],
  goal: 'Expand: add `to` beside `field` at every stage, holding the same value, and move logic that reads `field` over to `to`. Keep `field`, and mark it deprecated where the format can.',
  inputs: {
    entity,
    field,
    to: { kind: 'identifier', ask: 'What is its new name?' },
    phase: {
      kind: 'choice',
      choices: ['expand', 'contract', 'one-step'],
      default: 'expand',
      ask: 'Expand, contract or one-step?',
    },
  },
  search: { follow: 'field', adds: 'to' },
  mustHold: 'doubled',
  draft: true,
  alreadyThere: { meaning: 'The new name stands beside the old all along the route.' },
  variants: [
    {
      when: { phase: 'contract' },
      title: 'Drop {field}, now {to}, from {entity}',
      goal: 'Contract: remove `field` at every stage, now that `to` stands beside it. Where `to` is filled from `field`, fill it from the source. Reserve wire numbers; drop stored columns in a new migration.',
      search: { follow: 'field', adds: 'to', existing: true },
      mustHold: 'gone',
      alreadyThere: { meaning: 'The old name is gone.' },
      refuseWhile: ['reads'],
      removes: true,
    },
    {
      when: { phase: 'one-step' },
      title: 'Rename {field} to {to} in {entity}',
      goal: 'Rename `field` to `to` at every stage and in every reader. Keep its wire number and reserve the old name; rename stored columns in a new migration. A table outside the workspace keeps its name, so alias it where it is read.',
      search: { follow: 'field' },
      mustHold: 'renamed',
      alreadyThere: { meaning: 'The field has its new name already.' },
    },
  ],
  knowledge: ['practices/deprecation'],
  stages: [
    { name: 'schema', specialists: ['schema', 'storage'] },
    { name: 'population', specialists: ['population', 'transformation', 'documentation'] },
    { name: 'testing', specialists: ['testing'] },
  ],
  owner: 'population',
  example: { entity: 'visits', field: 'referrer', to: 'referrer_url' },
};
