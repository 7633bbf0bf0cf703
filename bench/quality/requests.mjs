// The requests that are put about one project, each with the way to judge its result.
import { expectArrival, expectExpansion, expectRemoval, expectRename, findErrors } from './faults.mjs';
import { findObstacles, judgeChange, judgeImpact, judgeReview } from './judge.mjs';
import { isPayload } from './project.mjs';
import { withField } from './sources.mjs';

/**
 * Builds the project, and gives its cases. A case has a `kind`, a `request`, for a review the files of the `branch`,
 * and `judge(result, files)`, where the files are those of the run's branch.
 */
export async function makeCases(project, random, build) {
  const { files, entity, lookup, source, otherSources } = project;
  const columns = random.shuffle(entity.columns.filter(isPayload));
  const [added, renamed, removed, reported, edited] = columns;
  const buildOn = (table, changed, probes) => build(changed ?? files, [table, ...otherSources], probes);
  const base = await buildOn(
    source,
    files,
    columns.map(({ raw }) => raw),
  );
  if (findErrors(base).length) throw new Error(`The generated project does not build: ${JSON.stringify(base.errors)}`);

  const inSource = (table, name) => table.columns.find((column) => column.name === name);
  const truthOf = ({ raw }) => base.truths[raw];
  /** Now and then, a name that a joined table has already. */
  const newName = (usual) => (random.chance(0.25) ? lookup.columns.at(-2).name : usual);
  const change = (kind, request, { table = source, ...judging }) => ({
    kind,
    request: { entity: entity.name, ...request },
    judge: async (result, changed) =>
      judgeChange({ result, base, built: changed ? await buildOn(table, changed) : base, ...judging }),
  });

  function add() {
    const [name, truth] = [newName('extra_info'), truthOf(added)];
    const table = withField(source, name, added.type);
    const expect = expectArrival({ base, truth, precedent: inSource(table, added.raw), field: inSource(table, name) });
    return change(
      'add',
      { template: 'field-onboarding', like: added.name, fields: [{ name }] },
      { table, truth, expect },
    );
  }

  function rename() {
    const [to, truth, precedent] = [newName('better_name'), truthOf(renamed), inSource(source, renamed.raw)];
    const [phase, expect] = random.chance(0.3)
      ? ['expand', expectExpansion({ base, truth, precedent, from: renamed.name })]
      : ['one-step', expectRename({ truth, from: renamed.name, to })];
    return change('rename', { template: 'rename-field', field: renamed.name, to, phase }, { truth, expect });
  }

  function remove() {
    const truth = truthOf(removed);
    const judging = { truth, expect: expectRemoval(truth), obstacles: findObstacles(truth) };
    return change('remove', { template: 'remove-field', field: removed.name }, judging);
  }

  const impact = () => ({
    kind: 'impact',
    request: { template: 'impact-report', entity: entity.name, field: reported.name },
    judge: async (result) => judgeImpact({ result, base, truth: truthOf(reported) }),
  });

  /** Someone edits the staging model and its YAML, and looks no further. */
  function review() {
    const others = entity.columns.filter((column) => column !== edited);
    const copy = { ...edited, name: newName('extra_info') };
    const branch = project.stagingFiles(
      random.pick([
        others,
        entity.columns.map((column) => (column === edited ? copy : column)),
        [...entity.columns, copy],
        edited === entity.columns.at(-1) ? others.toSpliced(2, 0, edited) : [...others, edited],
      ]),
    );
    return {
      kind: 'review',
      request: { template: 'review-branch', branch: 'edit' },
      branch,
      judge: async (result) => judgeReview({ result, base, built: await buildOn(source, { ...files, ...branch }) }),
    };
  }

  return [add(), rename(), remove(), impact(), review()];
}
