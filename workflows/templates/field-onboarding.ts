import type { TemplateSource } from '../../contracts/template.js';
import { entity, like, until } from './inputs.js';

export const fieldOnboarding: TemplateSource = {
  name: 'field-onboarding',
  summary: 'Adds fields to an entity, from its source to the far end.',
  title: 'Add {fields} to {entity}',
  keywords: [
    'add',
    'add field',
    'add column',
    'new field',
    'new column',
    'onboard',
    'need field',
    'need column',
    'create field',
    'create column',
  ],
  goal: 'Add the requested fields to the entity, and carry them along the same route as the precedent.',
  inputs: { entity, like, fields: { kind: 'fields', ask: 'Which fields should be added?' }, until },
  search: { follow: 'like', adds: 'fields' },
  mustHold: 'added',
  alreadyThere: { meaning: 'The fields already stand all along the route.' },
  draft: true,
  proof: true,
  stages: [
    { name: 'schema', specialists: ['schema', 'storage', 'privacy'] },
    { name: 'validation', specialists: ['validation'], checks: true },
    { name: 'population', specialists: ['population', 'transformation', 'documentation'] },
    { name: 'testing', specialists: ['testing'] },
  ],
  owner: 'population',
  example: {
    entity: 'visits',
    like: 'referrer',
    fields: [{ name: 'campaign', type: 'string', description: 'Campaign that led here.' }],
  },
};
