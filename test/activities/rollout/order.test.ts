import { expect, it } from 'vitest';
import { readIntent } from '../../../activities/rollout/index.js';
import { orderSteps } from '../../../activities/rollout/plan/order.js';
import { changeOf } from '../compatibility/change.js';
import { edit, planFor } from './steps.js';

const merge = (repo, part) => ({ kind: 'merge', repo, part, text: `merge ${part ?? repo}` });
const findPart = ({ path }) => (path.endsWith('.sql') ? 'table' : undefined);
const order = async (merges, changes) => orderSteps(merges, await planFor(changes), findPart);
const outline = (steps) => steps.map(({ command, text }) => command ?? text);

const JOB = { 'job.py': 'write(id«, tip»)' };
const TABLE = { 't.sql': 'create table t (id int«, tip int»«, fax text→»);' };
const [ADD, DROP] = ['ALTER TABLE t ADD COLUMN tip int;', 'ALTER TABLE t DROP COLUMN fax;'];

it('alters a table before the job that writes to it is merged, and drops a column after', async () => {
  expect(outline(await order([merge('repo')], [await edit({ ...JOB, ...TABLE })]))).toEqual([ADD, 'merge repo', DROP]);
  const changes = [await edit(JOB, 'jobs'), await edit(TABLE, 'db')];
  expect(outline(await order([merge('jobs'), merge('db')], changes))).toEqual([ADD, 'merge jobs', 'merge db', DROP]);
  expect(outline(await order([merge('db'), merge('jobs')], changes))).toEqual(['merge db', ADD, 'merge jobs', DROP]);
});

it('applies a migration after its own part is merged, or else from the branch', async () => {
  const changes = [
    await changeOf(
      { 'job.py': 'write(id)' },
      { 'job.py': 'write(id, tip)', 'V2__tip.sql': 'alter table t add tip int;' },
    ),
  ];
  const split = await order(
    [merge('repo', 'table'), { kind: 'deploy', repo: 'repo', text: 'deploy' }, merge('repo')],
    changes,
  );
  expect(outline(split)).toEqual(['merge table', 'flyway migrate', 'deploy', 'merge repo']);
  expect(split[1].text).not.toContain('branch');
  const whole = await order([merge('repo')], changes);
  expect(outline(whole)).toEqual(['flyway migrate', 'merge repo']);
  expect(whole[0].text).toContain("Use the run's branch of repo");
});

it("takes `to` for a new name only in a rename, and each repository's dialect from the workspace", () => {
  const read = (template, to) => readIntent({ template, field: 'qty', to }, {}, [{ name: 'db', dialect: 'hive' }]);
  const stated = { decisions: {}, dialects: { db: 'hive' } };
  expect(read('rename-field', 'amount')).toEqual({ ...stated, renamed: { from: 'qty', to: 'amount' } });
  expect(read('widen-type', 'int64')).toEqual({ ...stated, widened: 'qty' });
  expect(read('remove-field')).toEqual(stated);
});
