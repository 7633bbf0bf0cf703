import { expect, it, vi } from 'vitest';
import { findIncompatibilities } from '../../../activities/compatibility/index.js';
import { judge } from '../../../activities/flow/verdict/index.js';
import { planSteps } from '../../../activities/rollout/index.js';
import { changeOf, deciding, flowsOf } from '../compatibility/change.js';

const parser = vi.hoisted(() => ({ loads: 0 }));

vi.mock('@polyglot-sql/sdk', (importOriginal) => {
  parser.loads++;
  return importOriginal();
});

const filesWith = (field) => ({
  'order.proto': `syntax = "proto3";\nmessage Order { string id = 1; ${field && `string ${field} = 2;`} }\n`,
  'orders.py': `# Select the fields from the order.\nFIELDS = ["id", "${field}"]\n`,
});

/** Asks the flow all that a run asks of a change, and gives the relations that it compared. */
async function review(base, edits) {
  const changes = [await changeOf(base, edits)];
  const flows = await flowsOf(changes);
  await findIncompatibilities(changes, deciding({ name: 'note', type: 'string' }), flows.change);
  await planSteps(changes, { decisions: deciding() }, flows);
  return judge(flows.base, flows.change).compared.map(({ name }) => name);
}

it('loads the SQL parser only for a workspace that has SQL', async () => {
  expect(await review(filesWith(''), filesWith('note'))).toEqual(['Order']);
  expect(parser.loads).toBe(0);
  expect(await review({ 'q.sql': 'select id from t' }, { 'q.sql': 'select id, note from t' })).toEqual(['q']);
  expect(parser.loads).toBe(1);
});
