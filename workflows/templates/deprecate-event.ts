import type { TemplateSource } from '../../contracts/template.js';
import { entity, reason, replacement } from './inputs.js';

export const deprecateEvent: TemplateSource = {
  name: 'deprecate-event',
  summary: 'Stops emitting an event and marks it deprecated, while its handler still takes those in flight.',
  title: 'Deprecate the event {event} of {entity}',
  keywords: [
    'deprecate event',
    'event deprecated',
    'retire event',
    'remove event',
    'stop emitting',
    'stop sending',
    'stop tracking',
  ],
  goal: 'Mark the event as deprecated and stop emitting it. Its declaration, handler and storage stay, since old producers and replays still send it.',
  inputs: { entity, event: { kind: 'name', ask: 'Which event?' }, replacement, reason },
  search: { unit: 'event', follow: 'event', edit: ['declares', 'fills', 'carries', 'describes'] },
  mustHold: 'deprecated',
  alreadyThere: { meaning: 'The event is marked as deprecated already.' },
  knowledge: ['practices/deprecation'],
  stages: [
    { name: 'schema', specialists: ['schema', 'documentation'] },
    { name: 'event-handling', specialists: ['event-handling'] },
  ],
  owner: 'event-handling',
  example: { entity: 'visits', event: 'visit_ended' },
};
