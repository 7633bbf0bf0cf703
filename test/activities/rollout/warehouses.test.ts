/** The warehouses that cannot run here. What each expects is what its manual gives. */
import { expect, it } from 'vitest';
import { editing } from './steps.js';

const intent = { renamed: { from: 'fax', to: 'phone' } };
const PARTITIONED = 'PARTITIONED BY (day STRING) STORED AS PARQUET';

/** The commands, in order. A pattern stands for a step that has none, and says what to do instead. */
it.each([
  ['hive', `(id INT«, tip INT») ${PARTITIONED}`, ['ALTER TABLE t ADD COLUMNS (tip INT) CASCADE;']],
  [undefined, `(id INT«, tip INT») ${PARTITIONED}`, ['ALTER TABLE t ADD COLUMNS (tip INT) CASCADE;']],
  [
    'hive',
    `(id «INT→BIGINT» COMMENT 'x') ${PARTITIONED}`,
    ["ALTER TABLE t CHANGE COLUMN id id BIGINT COMMENT 'x' CASCADE;"],
  ],
  ['hive', `(«tip INT, →»id INT) ${PARTITIONED}`, ['ALTER TABLE t REPLACE COLUMNS (id INT) CASCADE;']],
  ['hive', '(«tip INT, →»id INT) STORED AS TEXTFILE', [/read by position/]],
  ['hive', `(«fax→phone» STRING) ${PARTITIONED}`, [/read by name/]],
  ['hive', '(id INT) PARTITIONED BY (day STRING«, shop STRING»)', [/partitioned by shop/]],
  ['athena', `(id INT«, tip INT») ${PARTITIONED}`, ['ALTER TABLE t ADD COLUMNS (tip INT);']],
  [
    'athena',
    "(«fax→phone» STRING) TBLPROPERTIES ('table_type' = 'ICEBERG')",
    ['ALTER TABLE t CHANGE COLUMN fax phone STRING;'],
  ],
  ['spark', `(id INT«, tip INT») ${PARTITIONED}`, ['ALTER TABLE t ADD COLUMNS (tip INT);']],
  ['spark', '(id INT«, tip INT→») USING parquet', [/only to a Delta or Iceberg/]],
  ['spark', '(id «INT→BIGINT») USING iceberg', ['ALTER TABLE t ALTER COLUMN id TYPE BIGINT;']],
  [
    'databricks',
    '(«fax→phone» STRING)',
    [
      "ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name');\nALTER TABLE t RENAME COLUMN fax TO phone;",
    ],
  ],
  [
    'databricks',
    '(id «INT→BIGINT»)',
    [
      "ALTER TABLE t SET TBLPROPERTIES ('delta.enableTypeWidening' = 'true');\nALTER TABLE t ALTER COLUMN id TYPE BIGINT;",
    ],
  ],
  [
    'bigquery',
    '(id INT64«, tip INT64 DEFAULT 0 NOT NULL»)',
    ['ALTER TABLE t ADD COLUMN tip INT64;\nALTER TABLE t ALTER COLUMN tip SET DEFAULT 0;'],
  ],
  ['bigquery', '(id INT64«, tip INT64 NOT NULL»)', ['ALTER TABLE t ADD COLUMN tip INT64;', /stays NULLABLE/]],
  ['bigquery', '(buyer STRUCT<id INT64«, tip INT64»>)', [/bq update/]],
  ['bigquery', '(id «INT64→NUMERIC»)', ['ALTER TABLE t ALTER COLUMN id SET DATA TYPE NUMERIC;']],
  ['bigquery', '(id INT64«, shop STRING→») CLUSTER BY «shop→id»', [/clustered by shop/]],
  [
    'bigquery',
    '(fax STRING«, phone STRING»)',
    ['ALTER TABLE t ADD COLUMN phone STRING;', 'UPDATE t SET phone = fax WHERE TRUE;'],
  ],
  ['snowflake', '(id NUMBER(«9→18», 2))', ['ALTER TABLE t ALTER COLUMN id SET DATA TYPE NUMBER(18, 2);']],
  [
    'snowflake',
    '(id «INT→FLOAT»)',
    [
      'ALTER TABLE t ADD COLUMN id_new FLOAT;\nUPDATE t SET id_new = CAST(id AS FLOAT) WHERE TRUE;\nALTER TABLE t DROP COLUMN id;\nALTER TABLE t RENAME COLUMN id_new TO id;',
    ],
  ],
  ['snowflake', '(id INT«, seen TIMESTAMP DEFAULT CURRENT_TIMESTAMP()»)', [/constant default/]],
  ['redshift', '(memo VARCHAR(«9→99»))', ['ALTER TABLE t ALTER COLUMN memo TYPE VARCHAR(99);']],
  ['redshift', '(id «INT→BIGINT») SORTKEY (id)', [/new table/]],
  [
    'mysql',
    "(id «INT→BIGINT» NOT NULL AUTO_INCREMENT PRIMARY KEY COMMENT 'a unique one')",
    ["ALTER TABLE t MODIFY COLUMN id BIGINT NOT NULL AUTO_INCREMENT COMMENT 'a unique one';"],
  ],
  ['mysql', '(id INT, «tip INT, »total INT)', ['ALTER TABLE t ADD COLUMN tip INT AFTER id;']],
  ['tsql', '(id «INT→BIGINT» NOT NULL)', ['ALTER TABLE t ALTER COLUMN id BIGINT NOT NULL;']],
  ['tsql', '([«fax→phone»] INT)', ["EXEC sp_rename N't.[fax]', N'phone', 'COLUMN';"]],
  ['tsql', '(id INT«, tip INT DEFAULT 0→»)', [/sp_help/]],
  ['trino', '(id «INTEGER→BIGINT»)', ['ALTER TABLE t ALTER COLUMN id SET DATA TYPE BIGINT;']],
  ['clickhouse', "(id «UInt32→UInt64») ENGINE = ReplicatedMergeTree('/t', '{replica}') ORDER BY id", [/on each shard/]],
])('%s: %s', async (dialect, rest, expected) => {
  const steps = await editing({ 't.sql': `CREATE TABLE t ${rest};` }, { dialect, ...intent });
  expect(steps.map(({ command, text }) => command ?? text)).toEqual(
    expected.map((each) => (typeof each === 'string' ? each : expect.stringMatching(each))),
  );
});

it.each(['', '(id INT«, tip INT») '])(
  'replaces a Snowflake dynamic table, which takes no ALTER: %s',
  async (columns) => {
    const statement = `DYNAMIC TABLE d ${columns}TARGET_LAG = '1 minute' WAREHOUSE = w AS SELECT id«, tip» FROM t`;
    const steps = await editing({ 't.sql': `CREATE TABLE t (id INT«, tip INT»); CREATE ${statement};` });
    expect(steps.map(({ command }) => command)).toEqual([
      'ALTER TABLE t ADD COLUMN tip INT;',
      `CREATE OR REPLACE ${statement.replace(/[«»]/g, '')};`,
    ]);
  },
);

it('does not drop a ClickHouse view whose rows could not be computed again', async () => {
  const steps = await editing({
    't.sql': `CREATE TABLE t (id UInt8, tip UInt8) ENGINE = Null;
      CREATE MATERIALIZED VIEW m ENGINE = MergeTree ORDER BY id AS SELECT id«, tip» FROM t;`,
  });
  expect(steps.map(({ command }) => command)).toEqual([undefined, undefined]);
  expect(steps[1].text).toContain('may no longer have the rows');
});
