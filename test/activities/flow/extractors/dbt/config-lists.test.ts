import { describe, expect, it } from 'vitest';
import { applyEdits } from '../../../../../activities/flow/source/place.js';
import { extract } from './repository.js';

const NEW = [{ name: 'coupon', nullable: true }];

async function add(path: string, text: string) {
  const { lists } = await extract({ 'models/a.sql': 'select 1', [path]: text });
  const addition = lists.find(({ label }) => label === 'merge_update_columns')?.add?.(NEW, 'tax');
  return addition && 'edits' in addition ? applyEdits(text, addition.edits) : addition;
}

describe('the columns in a config', () => {
  it('are found in names, lists and expressions, each at its place', async () => {
    const { lists, show } = await extract({
      'dbt_project.yml': 'name: shop\nmodels:\n  +cluster_by: [region]\n  +dist: even',
      'models/a.sql': `{{ config(unique_key="id || '-' || cast(line as text)", sort='a, b',
        partition_by={'field': 'date_trunc(paid_at, month)', 'data_type': 'date'}) }} select 1`,
    });
    expect(lists.map(({ label, columns, add }) => [label, columns.map(({ place }) => show(place)), add])).toEqual([
      ['unique_key', ['id', 'line'], undefined],
      ['partition_by', ['paid_at'], undefined],
      ['cluster_by', ['region'], undefined],
      ['sort', ['a', 'b'], undefined],
    ]);
  });

  it('include those of an index, and the words of a hook on the model’s own table', async () => {
    const { lists } = await extract({
      'models/a.sql': `{{ config(indexes=[{'columns': ['x']}], pre_hook='vacuum other',
        post_hook="{{ mask(this, 'email') }}") }} select 1`,
    });
    expect(lists.map(({ label, columns, mustExist }) => [label, columns.map(({ name }) => name), mustExist])).toEqual([
      ['indexes', ['x'], true],
      ['post_hook', ['mask', 'this', 'email'], undefined],
    ]);
  });

  it('gain a column in the style of the list', async () => {
    expect(await add('models/a.sql', '{{ config(merge_update_columns=["tax", "net"]) }}')).toBe(
      '{{ config(merge_update_columns=["tax", "coupon", "net"]) }}',
    );
    const yaml = 'models:\r\n- name: a\r\n  config:\r\n    merge_update_columns:\r\n      - tax # gross';
    expect(await add('models/a.yml', yaml)).toBe(`${yaml}\r\n      - coupon`);
  });

  it('are left to a person where other models may share them', async () => {
    expect(await add('dbt_project.yml', 'name: shop\nmodels:\n  +merge_update_columns: [tax]')).toEqual({
      refusal: expect.stringContaining('dbt_project.yml'),
    });
  });
});
