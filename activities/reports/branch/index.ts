/** The comparison of a branch with its base, as a part of a run. */
import { fileKey } from '../../../contracts/site.js';
import type { FlowSource } from '../../columns/open-flow.js';
import { sendFinding } from '../../owners/send.js';
import { listCompiledSources } from '../../search/flow.js';
import { addReport, recordEvidence, warn } from '../../state/evidence.js';
import { getLiveRepo, listBaseCommits } from '../../state/pinned.js';
import type { Run } from '../../state/run.js';
import { keepAnswer } from './comment.js';
import { compareBranch } from './compare.js';
import { writeComment, writeReport } from './wording.js';

export async function reportBranch(run: Run<'sites' | 'change' | 'evidence'>): Promise<void> {
  const commits = [listBaseCommits(run), run.change.commits];
  const [bases = [], tips = []] = await Promise.all(commits.map((each) => listCompiledSources(run, each, {}, commits)));
  const comparison = await compareBranch(bases.map((before, index) => ({ before, after: tips[index] as FlowSource })));
  recordEvidence(run, { comparison });
  const report = writeReport(comparison);
  if (report) addReport(run, 'What the branch changes', report);
  for (const each of comparison.warnings) warn(run, `${fileKey(each)}:${each.line}: ${each.message}`);
  for (const finding of [...comparison.breaks, ...comparison.unseen.map((each) => ({ ...each, rule: 'flow-unseen' }))])
    await sendFinding(run, finding, 'compatibility');
}

/** Where the request asks for it. It comes last, so that it has a model's findings too. */
export async function commentOnBranch(run: Run<'sites' | 'evidence'>): Promise<void> {
  const { comparison } = run.evidence;
  if (!comparison || run.request.comment !== 'yes') return;
  const findings = run.sites.all
    .filter(({ origin, outcome }) => origin === 'finding' && outcome === 'open')
    .map(({ repo, path, line, reason }) => ({ repo, path, line, message: reason }));
  for (const repo of comparison.repos.flatMap(({ name }) => getLiveRepo(run, name) ?? [])) {
    const refusal = await keepAnswer(repo, run.env, String(run.request.branch), writeComment(comparison, findings));
    if (refusal) warn(run, refusal);
  }
}
