import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commit } from '../../support/repos.js';
import { agreeable } from '../../support/scripts.js';
import { editWorkspace, serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits, VISITS } from '../../support/visits.js';

const many = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('');

const copyFor = (region) =>
  `SELECT\n    visit_id,\n    referrer,\n${many(30, (index) => `    ${index} AS shared_${index},\n`)}    '${region}' AS region\nFROM stg_visits\n`;

const PROPERTIES = `${many(300, (index) => (index === 100 ? 'text: &text\n  data_type: varchar\n' : `note_${index}: none\n`))}models:
  - name: fct_visits
    columns:
      - name: referrer
        <<: *text
`;

test("a brief defines an excerpt's anchors, shows likenesses once, and lists only commits that added to the entity", async () => {
  const models = { 'models/visits_east.sql': copyFor('east'), 'models/visits_west.sql': copyFor('west') };
  const file = makeVisits({ files: { warehouse: { ...models, 'models/schema.yml': PROPERTIES } } });
  editWorkspace(file, ({ repos }) => repos.shift());
  const visits = VISITS.warehouse['tables/raw_visits.sql'];
  const longer = visits.replace('    locale', '    city TEXT,\n    locale');
  const jobs = (more) => `\nCREATE TABLE jobs (\n${more}    job_id TEXT\n);\n`;
  for (const [subject, text] of Object.entries({
    'Make a table': visits + jobs(''),
    'Say where': longer + jobs(''),
    'Count retries': longer + jobs('    retries INTEGER,\n'),
  }))
    commit(join(file, '../warehouse'), { 'tables/raw_visits.sql': text }, subject);
  const service = await serve(file, { script: agreeable });

  await service.run(ADD_CAMPAIGN);

  const [{ brief }] = service.requests;
  expect(brief).toContain('…\n101|text: &text\n102|  data_type: varchar\n…');
  expect(brief.match(/shared_20\b/g)).toHaveLength(1);
  expect(brief).toMatch(/Much like warehouse\/models\/visits_east.sql.*\+ {4}campaign,.*'west' AS region/s);
  expect(brief.match(/"(Make a table|Say where|Count retries)"[^:]*/g)).toEqual(['"Say where", adding city']);
});
