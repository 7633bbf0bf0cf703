import { test } from 'vitest';
import { classified } from '../../../activities/goals/classified.js';
import { expectAnnotated, PROJECT } from './annotating.js';

const beside = (neighbour: string, own: string) => ({
  ...PROJECT,
  'models/boats.sql': 'select owner, skipper from raw.fleet\n',
  'models/schema.yml':
    `models:\n  - name: boats\n    columns:\n      - name: owner${neighbour}\n      - name: skipper${own}\n`.replaceAll(
      '\n+',
      '\n        ',
    ),
});

test.each([
  ['', '«\n+meta:\n+  pii: personal»', 'personal'],
  ['\n+config:\n+  meta:\n+    unit: none', '«\n+config:\n+  meta:\n+    pii: sensitive»', 'sensitive'],
  ['\n+meta:\n+  contains_pii: true', '«\n+meta:\n+  contains_pii: true»', 'personal'],
  ['\n+meta:\n+  contains_pii: true', '\n+config: {meta: {unit: none«, contains_pii: true»}}', 'personal'],
  ['\n+tags: [pii]', '\n+tags: [crew«, pii, identifier»]', 'identifier'],
  ['', '\n+meta: { pii: ‹false›«true» }', 'personal'],
  ['', '\n+tags: [non_pii, case_sensitive]«\n+meta:\n+  pii: personal»', 'personal'],
  ['', '\n+meta: { pii: ‹personal›«sensitive» }', 'sensitive'],
  ['', '\n+meta: { pii: sensitive }', 'personal'],
])('beside %j, a column is tagged as %j', (neighbour, own, kind) =>
  expectAnnotated(classified, beside(neighbour, own), { class: kind }),
);

test('a tag whose value takes a choice is left open', () =>
  expectAnnotated(classified, beside('\n+policy_tags: [projects/p/taxonomies/1/policyTags/2]', ''), {}, [
    /policy_tags/,
  ]));

test('every stage that holds the value is tagged, and gains an entry if it has none', () =>
  expectAnnotated(classified, {
    ...PROJECT,
    'models/boats.sql': "select id, helm as skipper from {{ source('port', 'fleet') }}\n",
    'models/passing.sql': "{{ config(materialized='ephemeral') }} select * from {{ ref('boats') }}\n",
    'models/trips.sql': "select skipper as pilot from {{ ref('passing') }}\n",
    'models/totals.sql': "select count(skipper) as crew from {{ ref('boats') }}\n",
    'models/sources.yml': `sources:
  - name: port
    tables:
      - name: fleet«
        columns:
          - name: helm
            meta:
              pii: personal»
`,
    'models/schema.yml': `«version: 2

models:
  - name: boats
    columns:
      - name: skipper
        meta:
          pii: personal
  - name: trips
    columns:
      - name: pilot
        meta:
          pii: personal
»`,
  }));

test.each(
  Object.entries({
    'boat.proto':
      'message Boat {\n  string owner = 1 [(acme.pii) = true];\n  string skipper = 2« [(acme.pii) = true]»;\n}\n',
    'plain/boat.proto': 'message Boat {\n  «// Personal data.\n  »string skipper = 2;\n}\n',
    'boat.avsc':
      '{"type": "record", "name": "Boat", "fields": [{"name": "owner", "type": "string", "tags": ["PII"]}, {"name": "skipper", "type": "string"«, "tags": ["PII"]»}]}',
    'boat.schema.json':
      '{"type": "object", "properties": {"skipper": {"type": "string", "description": "«Personal data. »Holds no personal data yet."}}}',
    'boats.sql': 'CREATE TABLE boats (\n  skipper TEXT -- «Personal data. »Who steers.\n);\n',
  }),
)('%s is tagged as its neighbours are, or else in words', (path, text) =>
  expectAnnotated(classified, { [path]: text }),
);
