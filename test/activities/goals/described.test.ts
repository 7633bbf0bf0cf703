import { test } from 'vitest';
import { described } from '../../../activities/goals/described.js';
import { expectAnnotated, PROJECT } from './annotating.js';

const fleet = (description: string, select = 'helm as skipper') => ({
  ...PROJECT,
  'models/fleet.sql': 'select id, helm from raw.fleet\n',
  'models/between.sql': "select * from {{ ref('fleet') }}\n",
  'models/boats.sql': `select id, ${select} from {{ ref('between') }}\n`,
  'models/docs.md': '{% docs helm %}Who steers.{% enddocs %}\n',
  'models/fleet.yml': `models:\n- name: fleet\n  columns:\n  - name: helm\n    description: ${description}\n`,
});

test.each(['Who steers.', `"{{ doc('helm') }}"`])(
  'a copy takes %s from its original, in a file like its neighbours',
  (text) =>
    expectAnnotated(described, {
      ...fleet(text),
      'models/boats.yml': `«version: 2\n\nmodels:\n- name: boats\n  columns:\n  - name: skipper\n    description: ${text}\n»`,
    }),
);

test.each([
  ['Who steers.', 'length(helm) as skipper'],
  ['Who steers.', "helm as skipper from {{ ref('fleet') }} union all select id, 'nobody'"],
  ['TODO', 'helm as skipper'],
])('%s is not taken for %s', (text, select) => expectAnnotated(described, fleet(text, select), {}, [/"description"/]));

test('given texts replace what is there, keep a mark, and go into new entries in the style of the file', () =>
  expectAnnotated(
    described,
    {
      ...PROJECT,
      'models/boats.sql': 'select id, skipper, berth, "Hull No" from raw.fleet\n',
      'models/all.yml': `models:
    - name: boats
      columns:
          - name: id
            description: "‹TBD›«The key: never reused.»"

          - name: berth
            description: "Deprecated.« Where it lies.»"«

          - name: skipper
            description: "no"

          - name: Hull No
            quote: true
            description: "Two\\nlines # here"»`.replaceAll('\n', '\r\n'),
    },
    {
      columns: ['id', 'skipper', 'berth', 'Hull No'],
      descriptions: {
        id: 'The key: never reused.',
        skipper: 'no',
        berth: 'Where it lies.',
        'Hull No': 'Two\nlines # here',
      },
    },
  ));

test('a model gains no entry while some YAML cannot be read', () =>
  expectAnnotated(described, { ...fleet('Who steers.'), 'models/more.yml': 'models: [' }, {}, [/could not be read/]));

test('only the declarations that describe their other columns gain a description', () =>
  expectAnnotated(
    described,
    {
      'boat.proto': 'message Boat {\n  int32 id = 1; // The key.\n  string skipper = 2;« // Who * / steers.»\n}\n',
      'boat.avsc': '{"type": "record", "name": "Boat", "fields": [{"name": "skipper", "type": "string"}]}',
    },
    { description: 'Who */ steers.' },
  ));
