import type { TemplateSource } from '../../contracts/template.js';
import { entity, field } from './inputs.js';

export const backfill: TemplateSource = {
  name: 'backfill',
  summary: 'Writes the job that fills a field in old rows. It does not run it.',
  title: 'Write a backfill of {field} in {entity}',
  keywords: ['backfill', 'backfill job', 'old rows', 'historical'],
  goal: 'Write a job that gives old rows the value that new rows get, from `since` on. A person runs it.',
  inputs: { entity, field, since: { kind: 'text', ask: 'From which date should rows be filled (or "all")?' } },
  search: { follow: 'field', edit: [] },
  mustHold: 'backfilled',
  alreadyThere: { meaning: 'A backfill job for the field exists already.' },
  stages: [
    { name: 'backfill', specialists: ['backfill'], tasks: { backfill: 'Write the backfill job, as a new file.' } },
  ],
  owner: 'backfill',
  example: { entity: 'visits', field: 'referrer', since: '2026-01-01' },
};
