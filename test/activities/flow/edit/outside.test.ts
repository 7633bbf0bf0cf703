import { describe, expect, it } from 'vitest';
import { stateVerdict } from '../../../../activities/columns/evidence.js';
import { judge } from '../../../../activities/flow/verdict/index.js';
import { expectDraft, flowOf, goalFinder, unmark } from '../../../support/flow.js';

const view = (sql) => ({ 'parcels.sql': `create view parcels as ${sql};` });

describe('a field that is read from a table which nothing declares', () => {
  it.each([
    'select shipCode as ship_code«, giftNote as gift_note» from raw',
    'select ShipCode as ship_code«, GiftNote as gift_note», loaded_at from raw',
    'select "shipCode" as ship_code«, "giftNote" as gift_note» from raw',
    'select shipcode as ship_code«, giftnote as gift_note» from raw',
    'select SHIPCODE as ship_code«, GIFTNOTE as gift_note» from raw',
    'with s as (select * from raw) select shipCode as ship_code«, giftNote as gift_note» from s',
  ])("has the precedent's style there: %s", (sql) => expectDraft(view(sql)));

  it.each([
    'select parcelId as parcel_id, code«, giftNote as gift_note» from raw',
    'select parcelId as parcel_id, code«, gift_note», loaded_at from raw',
    'select parcelId as id, code«, gift_note» from raw',
  ])('has that of the other columns, only where they show one: %s', (sql) => expectDraft(view(sql), { like: 'code' }));

  it('keeps its name where the table has one with an underscore', () =>
    expectDraft(view('select parcel_id, shipcode as ship_code«, gift_note» from raw')));

  it('keeps a name that another query reads from that table, and from no other', async () => {
    const other = (table) => ({
      'notes.sql': `create view notes as with s as (select * from ${table}) select upper(gift_note) as n from s;`,
    });
    await expectDraft({ ...other('raw'), ...view('select shipcode as ship_code«, gift_note» from raw') });
    await expectDraft({ ...other('post'), ...view('select shipcode as ship_code«, giftnote as gift_note» from raw') });
  });

  it('is spelled so through a model that takes every column along', () =>
    expectDraft({
      'base.sql': 'create view base as select * from raw;',
      ...view('select shipCode as ship_code«, giftNote as gift_note» from base'),
    }));
});

describe('the evidence', () => {
  async function state(marked) {
    const { before, after } = unmark(marked);
    const [base, change] = [await flowOf(before), await flowOf(after)];
    const verdict = judge(base, change, { adds: goalFinder(base, {})(change) });
    return stateVerdict(change, verdict)[0].text;
  }

  it('names the column that is assumed', async () =>
    expect(await state(view('select shipCode as ship_code«, giftNote as gift_note» from raw'))).toBe(
      'gift_note arrives in 1 of 1 model, if raw has giftNote; no other column changed.',
    ));

  it.each([
    'create table raw (ship_code text, gift_note text);',
    'create view raw as select ship_code, gift_note from outside;',
  ])('assumes nothing beside: %s', async (sql) =>
    expect(await state({ 'raw.sql': sql, ...view('select ship_code«, gift_note» from raw') })).not.toContain(', if'),
  );
});
