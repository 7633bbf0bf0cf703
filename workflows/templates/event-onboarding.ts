import type { TemplateSource } from '../../contracts/template.js';
import { entity, like } from './inputs.js';

export const eventOnboarding: TemplateSource = {
  name: 'event-onboarding',
  summary: 'Declares an event, emits it, registers it, routes it to its handler and gives it a place in storage.',
  title: 'Add the event {event} to {entity}',
  keywords: ['add event', 'new event', 'onboard event', 'create event', 'emit', 'track'],
  goal: 'Add the requested event wherever the precedent event stands: declare it with the requested fields, emit it, register it, route it to a handler and store it. Where the precedent has files of its own, the new event gets its own, modelled on them.',
  inputs: {
    entity,
    event: { kind: 'name', ask: 'What is the new event called?' },
    like,
    fields: { kind: 'fields', optional: true, ask: 'Which fields does the event have?' },
    description: { kind: 'text', optional: true, ask: 'What does the event mean?' },
  },
  search: { unit: 'event', follow: 'like', adds: 'event' },
  mustHold: 'onboarded',
  alreadyThere: { meaning: 'The event is already declared, emitted and handled.' },
  draft: true,
  proof: true,
  knowledge: ['practices/events'],
  stages: [
    { name: 'schema', specialists: ['schema', 'storage', 'privacy'] },
    { name: 'population', specialists: ['population', 'transformation', 'documentation'] },
    { name: 'validation', specialists: ['validation'], checks: true },
    { name: 'testing', specialists: ['testing'] },
    { name: 'event-handling', specialists: ['event-handling'] },
  ],
  owner: 'event-handling',
  example: { entity: 'visits', event: 'visit_paused', like: 'visit_started' },
};
