import type { TemplateSource } from '../../contracts/template.js';
import { entity, field } from './inputs.js';

export const widenType: TemplateSource = {
  name: 'widen-type',
  summary: 'Gives a field a wider type at every stage, readers first.',
  title: 'Widen {field} in {entity} to {to}',
  keywords: ['widen', 'widen type', 'change type', 'change', 'convert'],
  goal: 'Give `field` the type `to` in every declaration, cast and variable. Every old value must still fit: if the change narrows the type, or breaks the wire format, leave the site open and say so.',
  inputs: { entity, field, to: { kind: 'type', ask: 'Which type should it have?' } },
  search: { follow: 'field', edit: ['declares', 'fills'] },
  mustHold: 'typed',
  alreadyThere: { meaning: 'Every declaration of the field has that type already.' },
  draft: true,
  widens: true,
  stages: [
    { name: 'storage', specialists: ['storage', 'transformation'] },
    { name: 'schema', specialists: ['schema'] },
    { name: 'population', specialists: ['population'] },
  ],
  owner: 'schema',
  example: { entity: 'visits', field: 'page_count', to: 'int64' },
};
