import type { TemplateSource } from '../../contracts/template.js';
import { entity, field, reason, replacement } from './inputs.js';

export const deprecateField: TemplateSource = {
  name: 'deprecate-field',
  summary: 'Marks a field as deprecated in schemas and docs. Its data keeps flowing.',
  title: 'Deprecate {field} in {entity}',
  keywords: ['deprecate', 'deprecated'],
  goal: "Mark the field as deprecated, in each format's own way, with its replacement and the reason if given. Change no value and remove nothing.",
  inputs: { entity, field, replacement, reason },
  search: { follow: 'field', edit: ['declares', 'describes'] },
  mustHold: 'deprecated',
  alreadyThere: { meaning: 'The field is marked as deprecated already.' },
  draft: true,
  knowledge: ['practices/deprecation'],
  stages: [
    { name: 'schema', specialists: ['schema'] },
    { name: 'documentation', specialists: ['documentation'] },
  ],
  owner: 'schema',
  example: { entity: 'visits', field: 'locale', reason: 'Browsers no longer send it.' },
};
