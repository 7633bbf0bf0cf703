import type { TemplateSource } from '../../contracts/template.js';
import { entity, field } from './inputs.js';

export const removeField: TemplateSource = {
  name: 'remove-field',
  summary: 'Removes a field from every stage. Refused while anything reads it.',
  title: 'Remove {field} from {entity}',
  keywords: ['remove', 'drop', 'delete', 'get rid of'],
  goal: 'Remove the field from the far end back to the source. Reserve its wire number and name, drop stored columns in a new migration, and keep positional lists in step.',
  inputs: { entity, field },
  search: { follow: 'field' },
  mustHold: 'gone',
  alreadyThere: { meaning: 'The field is gone already.' },
  draft: true,
  removes: true,
  refuseWhile: ['reads'],
  knowledge: ['practices/deprecation'],
  stages: [
    { name: 'population', specialists: ['transformation', 'population', 'documentation'] },
    { name: 'schema', specialists: ['schema', 'storage'] },
    { name: 'testing', specialists: ['testing'] },
  ],
  owner: 'population',
  example: { entity: 'visits', field: 'locale' },
};
