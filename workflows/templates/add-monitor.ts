import type { TemplateSource } from '../../contracts/template.js';
import { entity, field } from './inputs.js';

export const addMonitor: TemplateSource = {
  name: 'add-monitor',
  summary: 'Adds a check on live data that alerts when a field goes wrong.',
  title: 'Monitor {field} of {entity}',
  keywords: ['monitor', 'alert', 'watch', 'add monitor', 'add alert', 'monitoring', 'add monitoring'],
  goal: 'Add a monitor that fires when the condition holds for the field in live data.',
  inputs: { entity, field, condition: { kind: 'text', ask: 'When should it fire?' } },
  search: { follow: 'field', edit: [] },
  mustHold: 'monitored',
  alreadyThere: { meaning: 'A monitor watches the field already.' },
  stages: [{ name: 'monitoring', specialists: ['monitoring'], tasks: { monitoring: 'Write the monitor.' } }],
  owner: 'monitoring',
  example: { entity: 'visits', field: 'referrer', condition: 'More than half of a day is null.' },
};
