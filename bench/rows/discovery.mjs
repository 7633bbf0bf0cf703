import { join } from 'node:path';
import { discover } from '../../dist/activities/discovery/index.js';
import { makeTree } from '../../dist/activities/store/tree.js';
import { listSpellings } from '../../dist/activities/syntax/spellings.js';
import { entityAt, FILES_AN_ENTITY } from '../entities.mjs';
import { sideBySide, timed } from '../measure.mjs';
import { git, makePipeline } from '../pipeline.mjs';
import { ratio } from '../table.mjs';

const NEW_FIELD = 'campaign';

/** Each turn is on a new commit and another precedent, so that nothing of the turn before is of use. */
export async function measure(folder) {
  const pipeline = makePipeline(folder, { entities: 10_000 / FILES_AN_ENTITY, isOneRepo: true });
  const dir = join(folder, 'all');
  let entity;
  let commit;

  function discovery() {
    entity = entityAt(pipeline.addEntity());
    commit = git(dir, ['rev-parse', 'main']);
    const search = { unit: 'field', entity: [entity.name], follow: [entity.precedent], adds: [NEW_FIELD], until: [] };
    return timed(async () => {
      const { route } = await discover([makeTree('all', dir, commit)], search);
      if (!route.some(({ path }) => path.endsWith(`/${entity.name}.py`))) throw new Error('The route was missed.');
    });
  }

  function grep() {
    const patterns = [entity.precedent, NEW_FIELD].flatMap(listSpellings).flatMap((each) => ['-e', each]);
    return timed(() => git(dir, ['grep', '-I', '-n', '-F', ...patterns, commit]));
  }

  const [ours, theirs] = await sideBySide({ turns: 11, warmUps: 2 }, discovery, grep);
  return [
    ratio({
      what: 'discovery in 10,000 files',
      against: 'one `git grep` for the same spellings',
      ours: ours.ms,
      theirs: theirs.ms,
      unit: 'ms',
      atMost: 5,
    }),
  ];
}
