import type { z } from 'zod';
import { fileKey } from '../../contracts/site.js';
import { listLiveSteps } from '../result/rollout.js';
import { account, type Finish, report, reviewReport } from '../state/account.js';
import { listChangedFiles, openTree } from '../state/change.js';
import { getDecisions } from '../state/decisions.js';
import { openBase } from '../state/pinned.js';
import { findBrokenSyntax } from '../syntax/parses.js';
import { locate } from './paths.js';
import { ToolError, type Turn, tool } from './tool.js';

function located(turn: Turn, given: z.output<typeof account>['findings']): Promise<Finish['findings']> {
  const each = given.map(async ({ path: written, ...finding }) => {
    const { repo, path } = await locate(turn, written);
    if (!path) throw new ToolError('A finding names a file: one that exists, or one that should.');
    return { ...finding, repo, path };
  });
  return Promise.all(each);
}

/** What is untrue or missing in an account of the sites. */
async function findFaults(turn: Turn, finish: Finish): Promise<string[]> {
  const { run, work } = turn;
  const sites = run.sites.all.filter(({ id }) => work.sites.includes(id));
  const changed = await listChangedFiles(run, work.commits);
  const edited = await listChangedFiles(run, work.commits, work.start);
  const isOwn = (key: string) => (run.sites.owners[key] ?? work.owner) === work.owner;
  const getOutcome = (id: number) => finish.sites.find(({ ids }) => ids.includes(id))?.outcome;
  const faults = sites.flatMap((site) => {
    const outcome = getOutcome(site.id);
    const isChanged = changed.some((file) => fileKey(file) === fileKey(site));
    // A hit is changed in its own file. A failure, a finding or a task may be met in another. What a
    // neighbour noticed may have been done meanwhile.
    const isTrue =
      site.origin !== 'search'
        ? edited.length > 0 || (isChanged && site.origin === 'finding' && !site.comment && site.raisedBy !== 'review')
        : isChanged || (site.newFile && changed.some((file) => isOwn(fileKey(file))));
    const name = `Site ${site.id} (${fileKey(site)})`;
    if (!outcome) return `${name} is not accounted for.`;
    if (outcome === 'changed' && !isTrue)
      return `${name} is given as changed, but it has not been. If it needs nothing more, it is skipped.`;
    const isUnseen = site.origin === 'search' && !work.seen.includes(fileKey(site));
    return isUnseen && outcome !== 'open' ? `${name} is in a file that you have not read.` : [];
  });
  for (const { repo, path } of edited) {
    const [before, after] = await Promise.all([
      openBase(run, repo).read(path),
      openTree(run, repo, work.commits).read(path),
    ]);
    const problem = before && after && findBrokenSyntax(path, before, after);
    if (problem) faults.push(`${repo}/${path} no longer parses: ${problem}`);
  }
  const { fields, notes } = getDecisions(run);
  const unknown = finish.decisions.find(({ field }) => !fields.some(({ requested }) => requested === field));
  if (unknown) faults.push(`"${unknown.field}" is not a requested field. Use \`assumptions\` for other choices.`);
  if (finish.decisions.length && notes.some(({ kind, by }) => kind === 'objection' && by === work.owner)) {
    faults.push('You have objected once, and that is recorded. Keep to the decisions.');
  }
  return faults;
}

export const finishEditing = tool(
  'finish',
  'Ends your work, with an account of every site.',
  account,
  async (turn, input) => {
    if (turn.hasFailedEdit)
      throw new ToolError('Not finished: an edit in this turn failed. Make it again, or finish without it.');
    if (turn.question) throw new ToolError('Not finished: wait for the answer to your question.');
    const named = input.sites.flatMap(({ ids = [] }) => ids);
    const sites = input.sites.map(({ ids = turn.work.sites.filter((id) => !named.includes(id)), ...group }) => ({
      ids,
      ...group,
    }));
    const finish = { ...input, sites, findings: await located(turn, input.findings) };
    const own = finish.findings.find((finding) => turn.run.sites.owners[fileKey(finding)] === turn.work.owner);
    const faults = [
      ...(await findFaults(turn, finish)),
      ...(own ? [`${fileKey(own)} is yours: edit it, or leave its site open.`] : []),
    ];
    if (faults.length) throw new ToolError(`Not finished:\n${faults.slice(0, 40).join('\n')}`);
    turn.work.finish = finish;
    return 'Finished.';
  },
);

const NO_ACCOUNT = { sites: [], decisions: [], assumptions: [], rollout: [] };

export const finishReading = tool('finish', 'Ends your work, with your report.', report, async (turn, input) => {
  turn.work.finish = { ...NO_ACCOUNT, ...input, findings: await located(turn, input.findings) };
  return 'Finished.';
});

export const finishReview = tool('finish', 'Ends your review.', reviewReport, async (turn, { rollout, ...input }) => {
  const steps = listLiveSteps(turn.run);
  const corrections = rollout.map(({ step, ...correction }) => {
    const replaces = step === undefined ? undefined : steps[step - 1]?.text;
    if (step === undefined ? !correction.text : !replaces)
      throw new ToolError(`A correction needs a \`text\`, or one of the rollout's ${steps.length} steps.`);
    return { ...correction, replaces };
  });
  turn.work.finish = { ...NO_ACCOUNT, ...input, corrections, findings: await located(turn, input.findings) };
  return 'Finished.';
});
