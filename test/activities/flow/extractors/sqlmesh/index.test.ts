import { describe, expect, it } from 'vitest';
import {
  expectDraft,
  type Files,
  flowOf,
  judgeChange,
  listImpact,
  listObjections,
  unmark,
} from '../../../../support/flow.js';

const project = (files: Files): Files => ({
  'config.yaml': 'model_defaults:\n  dialect: duckdb\nvariables:\n  layer: post\n  wide: true\n',
  'models/parcels.sql': 'MODEL (name post.parcels);\nSELECT id, ship_code«, gift_note» FROM raw.shipments',
  ...files,
});

const labels = (sql: string, more = '') => ({ 'models/labels.sql': `MODEL (name post.labels${more});\n${sql}\n` });
const impact = (files: Files) => listImpact(unmark(project(files)).before);

describe('the impact of a column', () => {
  it.each([
    ['SELECT ship_code AS code FROM @{layer}.parcels WHERE id BETWEEN @start_ds AND @end_ds', 'code copies'],
    ['SELECT ship_code AS code FROM @{unset}.parcels', 'code copies'],
    ["SELECT @EACH(['a'], x -> ship_code = x AS is_@{x}) FROM post.parcels", 'is_a computes'],
    ['SELECT id, @IF(@wide, ship_code, id AS other) FROM post.parcels', 'ship_code copies'],
    ["SELECT id FROM post.parcels WHERE @IF(@runtime_stage = 'creating', ship_code = 'A', TRUE)", 'ship_code logic'],
    ["SELECT id FROM post.parcels @WHERE(@wide) ship_code = 'A'", 'ship_code logic'],
    ['@DEF(tidy, x -> UPPER(x)); SELECT @tidy(ship_code) AS code FROM post.parcels', 'code computes'],
    ['SELECT @REDUCE([id, ship_code], (a, b) -> a || b) AS joined FROM post.parcels', 'joined computes'],
    ['SELECT @GENERATE_SURROGATE_KEY(id, ship_code) AS label_key FROM post.parcels', 'label_key computes'],
    ["SELECT @PIVOT(ship_code, ['air']) FROM post.parcels", 'air computes'],
    ["SELECT @STAR(post.parcels, p, prefix := 'p_') FROM post.parcels AS p", 'p_ship_code copies'],
    ['SELECT ship_code FROM @layer.parcels', 'ship_code copies'],
    [
      "JINJA_QUERY_BEGIN; SELECT {{ 'ship_code' }} AS code FROM {{ var('layer') }}.parcels WHERE d = '{{ start_ds }}'; JINJA_END;",
      'code copies',
    ],
  ])('follows %s', async (sql, use) => {
    expect(await impact(labels(sql))).toEqual([`post.labels.${use} labels.sql:2 BREAKS`]);
  });

  it('leaves out a branch that a variable switches off', async () => {
    expect(await impact(labels("SELECT id, @IF(@layer = 'mail', ship_code) FROM post.parcels"))).toEqual([]);
  });

  it('reaches the properties and the audits of a model', async () => {
    const files = {
      'audits/short.sql': 'AUDIT (name short);\nSELECT id FROM @this_model WHERE LENGTH(@column) > 2;',
      'models/parcels.sql': `MODEL (
  name post.parcels, -- It's daily; not hourly.
  kind INCREMENTAL_BY_UNIQUE_KEY (unique_key (id, ship_code)),
  column_descriptions (ship_code = 'Of the carrier; two letters.'),
  partitioned_by ship_code,
  audits (
    not_null(columns := (id, ship_code)),
    forall(criteria := (ship_code <> '')),
    short(column := ship_code),
    known
  )
);
SELECT id, ship_code FROM raw.shipments;
AUDIT (name known);
SELECT id FROM @this_model WHERE ship_code = 'X'`,
    };
    expect(await impact(files)).toEqual([
      'post.parcels.ship_code describes parcels.sql:4',
      'post.parcels.ship_code logic parcels.sql:5 BREAKS',
      'post.parcels.ship_code logic parcels.sql:3 BREAKS',
      'post.parcels.ship_code tests parcels.sql:7 BREAKS',
      'post.parcels.ship_code tests parcels.sql:8 BREAKS',
      'post.parcels (audit short).ship_code tests parcels.sql:9 BREAKS',
      'post.parcels (audit known).ship_code tests parcels.sql:15 BREAKS',
    ]);
  });

  it('reaches a unit test, a metric and a statement after a query', async () => {
    const files = {
      ...labels('SELECT id FROM post.parcels;\nINSERT INTO post.log (code) SELECT ship_code FROM post.parcels;'),
      'metrics/codes.sql': 'METRIC (name codes,\n  expression COUNT(DISTINCT post.parcels.ship_code));',
      'tests/test_labels.yaml': 'keeps:\n  model: post.labels\n  inputs:\n    post.parcels:\n      - ship_code: A\n',
    };
    expect(await impact(files)).toEqual([
      'post.parcels.ship_code logic codes.sql:2 BREAKS',
      'post.parcels.ship_code tests test_labels.yaml:5 BREAKS',
      'post.log.code copies labels.sql:3 BREAKS',
    ]);
  });

  it('reaches each model of a blueprint that has the column', async () => {
    const model = `MODEL (name @{side}.labels, blueprints ((side := north, shown := ship_code), (side := south, shown := id)));
SELECT @shown AS shown FROM post.parcels`;
    expect(await impact({ 'models/labels.sql': model })).toEqual(['north.labels.shown copies labels.sql:1 BREAKS']);
  });

  it.each([
    [labels('SELECT @spread(post.parcels) FROM post.parcels'), 'labels.sql:2 the macro @spread is written in Python'],
    [labels('SELECT @shown FROM post.parcels'), "labels.sql:2 the variable @shown is not set in the project's YAML"],
    [
      labels('@DEF(again, x -> @again(x)); SELECT @again(1) FROM post.parcels'),
      'labels.sql:1 its macros are nested too deeply',
    ],
    [
      {
        'models/labels.py':
          'from sqlmesh import model\n@model("post.labels", columns={"id": "int"})\ndef run(context):\n    context.resolve_table("post.parcels")\n',
      },
      'labels.py:2 the model is written in Python',
    ],
  ])('says what it cannot see, in %j', async (files, cause) => {
    expect(await impact(files)).toEqual([`post.labels.ship_code unknown ${cause}`]);
  });
});

describe('a new field', () => {
  it("goes into a seed, at the end, and into the seed's columns", async () => {
    await expectDraft({
      'seeds/parcels.csv': 'ship_code;id«;gift_note»\nA;1«;»\n',
      'models/parcels.sql': `MODEL (
  name post.parcels,
  kind SEED (path '../seeds/parcels.csv', csv_settings (delimiter = ';')),
  columns (ship_code TEXT, id INT«, gift_note TEXT»)
);`,
    });
  });

  it('is declared, described and watched as its precedent is', async () => {
    const more = `,
  kind SCD_TYPE_2_BY_COLUMN (unique_key id, columns [ship_code«, gift_note»]),
  columns (
    id INT,
    ship_code TEXT«,
    gift_note BIGINT»
  ),
  column_descriptions (ship_code = 'Of the carrier.'«, gift_note = 'The sender''s.'»)`;
    const fields = [{ type: 'int64', description: "The sender's." } as const];
    await expectDraft(project(labels('SELECT id, ship_code::TEXT«, gift_note::BIGINT» FROM post.parcels', more)), {
      fields,
    });
  });

  it.each([
    'SELECT @EACH([id, ship_code«, gift_note»], c -> p.@c) FROM post.parcels AS p',
    'SELECT @STAR(post.parcels) FROM post.parcels',
    'SELECT @STAR(post.parcels, exclude := [ship_code«, gift_note»]) FROM post.parcels',
    "SELECT @STAR(post.parcels, prefix := 'p_') FROM post.parcels",
    "@UNION('all', post.parcels, post.parcels)",
    'JINJA_QUERY_BEGIN;\nSELECT id, ship_code«, gift_note» FROM post.parcels;\nJINJA_END;',
  ])('is carried through %s', (sql) => expectDraft(project(labels(sql))));

  it('leaves open what a merge does with it', async () => {
    const kind =
      ', kind INCREMENTAL_BY_UNIQUE_KEY (unique_key id, when_matched (WHEN MATCHED THEN UPDATE SET target.ship_code = source.ship_code))';
    await expectDraft(project(labels('SELECT id, ship_code«, gift_note» FROM post.parcels', kind)), {}, [
      /when_matched/,
    ]);
  });
});

it("fails a query that gains a column which the model's columns lack", async () => {
  const { before, after } = unmark(project(labels('SELECT id«, gift_note» FROM post.parcels', ', columns (id INT)')));
  expect(listObjections(await judgeChange(before, after, { mayGain: () => true }))).toEqual([
    'gift_note of post.labels is missing from the columns of its MODEL, which must list every column.',
  ]);
});

it('leaves a folder of plain SQL that is called models alone', async () => {
  const flow = await flowOf({ 'config.yaml': 'a: 1', 'models/labels.sql': 'select model(id) as m from parcels' });
  expect(flow.relations.map(({ id }) => id)).toEqual(['r/models/labels.sql:0']);
});
