import type { TemplateSource } from '../../contracts/template.js';

export const onboardTable: TemplateSource = {
  name: 'onboard-table',
  summary: 'Brings a new table into the pipeline, modelled on one that is there.',
  title: 'Onboard the table {table}',
  keywords: ['onboard table', 'add table', 'new table', 'create table', 'ingest'],
  goal: "Give the new table what the precedent table has at the pipeline's entry: its declaration, storage, load, first model, docs and tests, with the requested fields. Models that join or aggregate the precedent need nothing.",
  inputs: {
    table: { kind: 'identifier', ask: 'What is the new table called?' },
    like: { kind: 'name', ask: 'Which existing table is loaded the same way?' },
    fields: { kind: 'fields', ask: 'Which columns does it have?' },
    description: { kind: 'text', optional: true, ask: 'What does the table hold?' },
  },
  search: { unit: 'entity', follow: 'like', adds: 'table', edit: ['declares', 'fills', 'describes'] },
  mustHold: 'onboarded',
  alreadyThere: { meaning: 'The table is declared and loaded already.' },
  draft: true,
  stages: [
    { name: 'schema', specialists: ['schema', 'storage', 'privacy'] },
    { name: 'validation', specialists: ['validation'], checks: true },
    { name: 'population', specialists: ['population', 'transformation', 'documentation'] },
    { name: 'testing', specialists: ['testing'] },
  ],
  owner: 'storage',
  example: {
    table: 'raw_signups',
    like: 'raw_visits',
    fields: [{ name: 'signup_id', type: 'string', nullable: false }],
  },
};
