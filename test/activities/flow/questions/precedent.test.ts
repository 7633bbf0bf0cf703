import { expect, it } from 'vitest';
import { pickPrecedent } from '../../../../activities/columns/subject.js';
import { findNamed } from '../../../../activities/flow/questions/entity.js';
import { flowOf } from '../../../support/flow.js';

async function pick(reader, columns = 'note text, depot_id int') {
  const flow = await flowOf({
    'a.sql': `create table parcels (${columns});
create table depots (depot_id int, town text);
create view post as ${reader};
create view a as select depot_id from post;
create view b as select depot_id from post;`,
  });
  return pickPrecedent(flow, findNamed(flow, 'parcels')[0], { adds: ['is_late'], entity: ['parcels'] })?.name;
}

it.each([
  'select p.depot_id, town from parcels p join depots d on p.depot_id = d.depot_id',
  'select depot_id, town from parcels join depots using (depot_id)',
  'select p.depot_id, town from parcels p, depots d where p.depot_id = d.depot_id',
  'select depot_id, count(*) as n from parcels group by depot_id',
])('a key is no precedent, however far it goes: %s', async (reader) => expect(await pick(reader)).toBe('note'));

it('nor is a declared key', async () =>
  expect(await pick('select depot_id from parcels', 'note text, depot_id int primary key')).toBe('note'));

it('a column that is only filtered by may be one', async () =>
  expect(await pick('select depot_id from parcels where depot_id > 0')).toBe('depot_id'));

it('a key is one where the entity has nothing else', async () =>
  expect(await pick('select depot_id from parcels', 'depot_id int primary key')).toBe('depot_id'));
