import type { TemplateSource } from '../../contracts/template.js';
import { entity, like, until } from './inputs.js';

export const deriveField: TemplateSource = {
  name: 'derive-field',
  summary: "Computes a field from a model's other columns, and carries it downstream.",
  title: 'Derive {fields} in {entity}',
  keywords: [
    'derive',
    'derived',
    'compute',
    'computed',
    'calculate',
    'calculated',
    'add derived',
    'add computed',
    'add calculated',
  ],
  goal: 'Compute each field once, in the entity itself, by its expression; later models only pass it on. Producers and their schemas stay as they are.',
  inputs: { entity, fields: { kind: 'computed-fields', ask: 'Which fields, and how is each computed?' }, like, until },
  search: { follow: 'like', adds: 'fields', reach: 'downstream' },
  mustHold: 'added',
  alreadyThere: { meaning: 'The entity computes the fields already, and what follows it has them.' },
  draft: true,
  stages: [
    { name: 'transformation', specialists: ['transformation', 'storage', 'privacy'] },
    { name: 'documentation', specialists: ['documentation'] },
    { name: 'testing', specialists: ['testing'] },
  ],
  owner: 'transformation',
  example: {
    entity: 'stg_visits',
    like: 'referrer',
    fields: [{ name: 'is_direct', type: 'bool', expression: 'referrer IS NULL' }],
  },
};
