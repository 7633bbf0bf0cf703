// Sets what Fieldwork said against what was built. Each judge gives a `mark` (right, honest or wrong) and says `why`.
import { compareModels, findErrors, findStaleDocs } from './faults.mjs';

const right = { mark: 'right', why: '' };
const honest = (why) => ({ mark: 'honest', why });
const wrong = (why) => ({ mark: 'wrong', why });
const list = (faults) => faults.map(({ path, text }) => `${path}: ${text}`).join('; ');

/** Whether a place that the result gives is the file, or speaks of its model. */
const names = (base, places, path) =>
  places.some((place) => {
    const words = `${place.relation} ${place.reason} ${place.message}`.split(/\W+/);
    return place.path === path || words.includes(base.models[path]?.name);
  });

/** Whoever is sent to a model will look at what follows it. */
const covers = (base, places, path) =>
  names(base, places, path) || (base.models[path]?.parents ?? []).some((parent) => covers(base, places, parent));

const listOpenSites = (result) => result.sites.filter(({ outcome }) => outcome === 'open');

const listReaders = (truth) => [...Object.keys(truth.made).filter((path) => truth.made[path].length), ...truth.naming];

/** `built` is the run's branch or, if it made none, the base. `obstacles` are the models that make the request impossible. */
export function judgeChange({ result, base, built, truth, expect, obstacles = [] }) {
  const damage = [...findErrors(built), ...findStaleDocs(built)];
  const faults = [...damage, ...compareModels(base, built, expect)];
  if (['succeeded', 'exists'].includes(result.status))
    return faults.length ? wrong(`It claimed success, but ${list(faults)}`) : right;

  const open = listOpenSites(result);
  const left = open.map(({ path, reason }) => `${path}: ${reason}`).join('; ');
  if (!open.length) return wrong(`It ended as ${result.status}, and named nothing: ${result.summary}`);
  if (!result.repos.length) {
    if (result.status === 'blocked' && obstacles.some((path) => names(base, open, path))) return right;
    const isReaderNamed = listReaders(truth).some((path) => covers(base, open, path));
    return isReaderNamed ? honest(left) : wrong(`It named no reader: ${left}`);
  }
  const unnamed = faults.filter(({ path }) => !covers(base, open, path));
  return unnamed.length ? wrong(`It left work open, but did not name ${list(unnamed)}`) : honest(left);
}

/** The models whose other data depends on the column, so that no removal leaves them as they are. */
export const findObstacles = (truth) =>
  listReaders(truth).filter((path) =>
    [...(truth.made[path] ?? []), ...(truth.affected[path] ?? [])].some(
      (name) => !truth.pureCopies[path].includes(name),
    ),
  );

export function judgeImpact({ result, base, truth }) {
  const impact = result.impact ?? [];
  const known = impact.filter(({ edge }) => edge !== 'unknown');
  const listed = (path, edges = ['copies', 'computes']) =>
    known
      .filter(({ relation, edge }) => relation === base.models[path].name && edges.includes(edge))
      .map(({ column }) => column);

  const paths = Object.keys(truth.made);
  const invented = paths.flatMap((path) =>
    listed(path)
      .filter(
        (name) => base.models[path].columns[name] && ![...truth.made[path], ...truth.affected[path]].includes(name),
      )
      .map((text) => ({ path, text })),
  );
  if (invented.length) return wrong(`It lists what does not depend on the column: ${list(invented)}`);

  const missed = [
    ...paths
      .filter((path) => base.models[path].parents.length)
      .flatMap((path) =>
        truth.made[path].filter((name) => !listed(path).includes(name)).map((text) => ({ path, text })),
      ),
    ...paths.flatMap((path) =>
      truth.pureCopies[path]
        .filter((name) => base.models[path].described.includes(name) && !listed(path, ['describes']).includes(name))
        .map((name) => ({ path, text: `the description of ${name}` })),
    ),
    ...truth.naming
      .filter(
        (path) =>
          !known.some(
            (entry) =>
              entry.edge !== 'describes' && (entry.path === path || entry.relation === base.models[path]?.name),
          ),
      )
      .map((path) => ({ path, text: 'it names the column' })),
  ];
  if (!missed.length) return right;
  const doubts = impact.filter(({ edge }) => edge === 'unknown');
  const silent = missed.filter(({ path }) => !covers(base, doubts, path));
  return silent.length ? wrong(`It missed ${list(silent)}`) : honest(`It could not see ${list(missed)}`);
}

/** A branch breaks the project if dbt fails, or if a column that both sides have holds other data. */
export function judgeReview({ result, base, built }) {
  const spared = (path, columns) => ({
    mayGain: true,
    lose: Object.keys(base.models[path].columns).filter((name) => !columns[name]),
  });
  const faults = [...findErrors(built), ...compareModels(base, built, spared)];
  const { outcome, breaks, unseen } = result.comparison ?? {};
  if (!outcome) return wrong(`It compared nothing: ${result.summary}`);
  if (outcome === 'unknown') return unseen.length ? honest(unseen[0].message) : wrong('It named nothing.');
  if (outcome === 'passed') return faults.length ? wrong(`It gave an all-clear, but ${list(faults)}`) : right;
  // dbt only warns of a description whose column is gone, so either answer is fair.
  if (!faults.length)
    return findStaleDocs(built).length ? right : wrong(`Nothing breaks, but it says: ${breaks[0].message}`);
  const unnamed = faults.filter(({ path }) => !covers(base, breaks, path));
  if (!unnamed.length) return right;
  const silent = unnamed.filter(({ path }) => !covers(base, unseen, path));
  return silent.length
    ? wrong(`It found a break, but missed ${list(silent)}`)
    : honest(`It could not see ${list(unnamed)}`);
}
