import { it } from 'vitest';
import { expectOnboarded } from './onboarding.js';

const FIELDS = [
  { name: 'claim_id', type: 'int64', nullable: false },
  { name: 'parcel_id', type: 'int64' },
  { name: 'reason', type: 'string', description: 'Why it was made.' },
];
const CLAIMS = { like: 'parcels', name: 'claims', isTable: true, fields: FIELDS };

it('gives a dbt source its entry, its first model and the docs of that, and leaves the marts alone', () =>
  expectOnboarded(
    {
      'models/sources.yml': `sources:
  - name: post
    tables:
      - name: parcels
        description: One row for each parcel.«
      - name: claims
        description: Something new.»
      - name: depots
`,
      'models/stg_post__parcels.sql': `with source as (
    select * from {{ source('post', 'parcels') }}
)

select
    -- The key.
    id as parcel_id,
    {{ to_kilos('grams') }} as kilos,
    _loaded_at
from source
`,
      'models/stg_post__claims.sql': `«with source as (
    select * from {{ source('post', 'claims') }}
)

select
    _loaded_at,
    claim_id,
    parcel_id,
    reason
from source
»`,
      'models/schema.yml': `models:
  - name: stg_post__parcels
    data_tests:
      - dbt_utils.expression_is_true: { expression: kilos > 0 }
    columns:
      - name: parcel_id
        description: The key.
        tests: [unique]
      - name: kilos«
  - name: stg_post__claims
    columns:
      - name: claim_id
      - name: parcel_id
      - name: reason
        description: Why it was made.»
  - name: parcels
    columns:
      - name: total
`,
      'models/parcels.sql': "select count(*) as total from {{ ref('stg_post__parcels') }}\n",
    },
    CLAIMS,
  ));

it("gives a table its DDL with just the request's columns, and its place in a list of tables", () =>
  expectOnboarded(
    {
      'schema.sql': `CREATE TABLE raw_parcels (
    parcel_id BIGINT NOT NULL,
    grams INTEGER,
    PRIMARY KEY (parcel_id)
);«

CREATE TABLE raw_claims (
    claim_id BIGINT NOT NULL,
    parcel_id BIGINT,
    reason TEXT
);»

CREATE VIEW heavy_parcels AS SELECT parcel_id FROM raw_parcels WHERE grams > 900;
`,
      'load.py': 'TABLES = ["raw_parcels", "raw_depots"«, "raw_claims"»]\n',
    },
    { ...CLAIMS, like: 'raw_parcels', name: 'raw_claims' },
  ));

it("leaves open a table whose layout rests on the precedent's columns", () =>
  expectOnboarded(
    { 'parcels.sql': 'CREATE TABLE parcels (grams UInt32) ENGINE = MergeTree ORDER BY grams;\n' },
    CLAIMS,
    [/depends on grams/],
  ));

it("says that a setting which named one of the precedent's columns is to be chosen again", () =>
  expectOnboarded(
    {
      'sources.yml': `tables:
  - name: parcels
    loaded_at_field: sent_at«
  - name: claims»
`,
      'stg_parcels.sql': "select sent_at from {{ source('post', 'parcels') }}\n",
      'stg_claims.sql': "«select claim_id, parcel_id, reason from {{ source('post', 'claims') }}\n»",
    },
    CLAIMS,
    [/no loaded_at_field/],
  ));

it('writes no table that rests on one which it could not write', () =>
  expectOnboarded(
    {
      'schema.sql': `CREATE TABLE parcels_local (grams UInt32) ENGINE = MergeTree ORDER BY grams;
CREATE TABLE parcels AS parcels_local ENGINE = Distributed(main, post, parcels_local, rand());
`,
    },
    CLAIMS,
    [/depends on grams/, /needs a declaration/],
  ));
