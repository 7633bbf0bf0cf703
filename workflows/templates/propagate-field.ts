import type { TemplateSource } from '../../contracts/template.js';
import { entity, like, until } from './inputs.js';

export const propagateField: TemplateSource = {
  name: 'propagate-field',
  summary: 'Carries a field that an entity already has into what lies downstream.',
  title: 'Carry {fields} downstream of {entity}',
  keywords: [
    'propagate',
    'carry',
    'expose',
    'surface',
    'downstream',
    'pass through',
    'carry downstream',
    'propagate downstream',
    'pass downstream',
  ],
  goal: 'The entity has these fields already. Pass them on, unchanged, through the models that follow it. Change nothing upstream.',
  inputs: { entity, fields: { kind: 'fields', ask: 'Which existing fields should go further?' }, like, until },
  search: { follow: 'like', adds: 'fields', reach: 'downstream', existing: true },
  mustHold: 'added',
  alreadyThere: { meaning: 'Everything downstream has the fields already.' },
  draft: true,
  stages: [
    { name: 'transformation', specialists: ['transformation', 'documentation'] },
    { name: 'testing', specialists: ['testing'] },
  ],
  owner: 'transformation',
  example: { entity: 'stg_visits', fields: [{ name: 'locale' }], like: 'referrer' },
};
