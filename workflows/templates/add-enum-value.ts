import type { TemplateSource } from '../../contracts/template.js';
import { entity, like } from './inputs.js';

export const addEnumValue: TemplateSource = {
  name: 'add-enum-value',
  summary: 'Adds a value to an enumeration, and to every list and branch that spells its values out.',
  title: 'Add the value {value} to {entity}',
  keywords: ['add enum value', 'add enum', 'add value', 'new value', 'enum', 'allow'],
  goal: 'Add the value to the enumeration without renumbering the others, then to each mapping, exhaustive match, constraint and list of accepted values.',
  inputs: { entity, value: { kind: 'name', ask: 'Which value is new?' }, like },
  search: { unit: 'value', follow: 'like', adds: 'value' },
  mustHold: 'added',
  alreadyThere: { meaning: 'Every list of the values has this one already.' },
  draft: true,
  stages: [
    { name: 'schema', specialists: ['schema', 'storage'] },
    { name: 'handling', specialists: ['event-handling', 'transformation', 'documentation'] },
    { name: 'testing', specialists: ['testing'] },
  ],
  owner: 'schema',
  example: { entity: 'Device', value: 'TABLET', like: 'PHONE' },
};
