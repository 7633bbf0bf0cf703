import { expect, it } from 'vitest';
import { expectDraft, listImpact } from '../../../support/flow.js';

const project = (schema, read = 'ship_code') => ({
  'dbt_project.yml': 'name: depot\n',
  'models/parcels.sql': `select id, ${read} from raw.boxes`,
  'snapshots/past.sql': `{% snapshot past %}{{ config(target_schema='history', unique_key='id', strategy='check', check_cols='all') }}
select * from {{ ref('parcels') }}{% endsnapshot %}`,
  'models/s.yml': `sources:\n  - name: kept\n    schema: ${schema}\n    tables:\n      - name: past\n`,
  'models/changes.sql': `select ${read} from {{ source('kept', 'past') }}`,
});

it("follows a column through a source that is the project's own snapshot", async () => {
  expect(await listImpact(project('history'))).toContain('changes.ship_code copies changes.sql:1 BREAKS');
  await expectDraft(project('history', 'ship_code«, gift_note»'));
});

it('takes a source of that name in another schema for another table', async () =>
  expect(await listImpact(project('landing'))).toEqual([expect.stringMatching(/^past\.ship_code copies/)]));
