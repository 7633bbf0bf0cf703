import type { Handback } from '../../contracts/activities.js';
import { fileKey } from '../../contracts/site.js';
import { canEdit } from '../../contracts/specialist.js';
import { settleNumbers } from '../neighbours/index.js';
import { sendFinding } from '../owners/send.js';
import type { Finish } from '../state/account.js';
import { listChangedFiles, listChanges, markWrittenByModel, moveTo, openTree } from '../state/change.js';
import { amend, fixDecisions, noteAssumptions } from '../state/decisions.js';
import { addReport, recordEvidence } from '../state/evidence.js';
import { addLesson } from '../state/people.js';
import { fetchRunCommits, getSpecialist, makeStamp } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { addSite, amendSite, claimFile, settle, type TrackedSite } from '../state/sites.js';
import { addCorrections, addRolloutStep, chargeUsage, keepContext, noteVersion } from '../state/specialists.js';
import { readWork, type Work } from '../state/work.js';
import { commitFrom } from '../store/commit.js';
import { hash } from '../store/hash.js';

/** Overlays the specialists' files in a fixed order. One that failed or stopped short leaves nothing behind. */
export async function merge(run: Run, handbacks: Handback[]): Promise<object> {
  for (const { owner, usage, work: id, failure, question, stopped } of handbacks) {
    chargeUsage(run, owner, usage);
    const work = await readWork(run.store, id);
    const sites = run.sites.all.filter((site) => work.sites.includes(site.id));
    if (failure || question) continue;
    if (!work.finish) {
      for (const site of sites) settle(site, 'open', `${site.reason} ${owner} did not finish. ${stopped}`);
    } else if (await overlay(run, work, work.finish)) {
      await record(run, work, work.finish, sites);
    }
  }
  await settleNumbers(run);
  return {};
}

/** False if an earlier specialist claimed one of the same files: this one's sites stay due, and it runs again. */
async function overlay(
  run: Run<'sites' | 'decisions' | 'change'>,
  { owner, start, commits }: Work,
  finish: Finish,
): Promise<boolean> {
  await fetchRunCommits(run, commits);
  const files = await listChangedFiles(run, commits, start);
  if (files.some((file) => (run.sites.owners[fileKey(file)] ?? owner) !== owner)) return false;
  for (const file of files) claimFile(run, file, owner);
  for (const { after } of listChanges(run, commits, start)) {
    const paths = files.filter(({ repo }) => repo === after.repo).map(({ path }) => path);
    await moveTo(run, await commitFrom(openTree(run, after.repo), after, makeStamp(run, owner), paths));
  }
  if (files.length) markWrittenByModel(run);
  const repos = Object.keys(run.change.commits).filter((repo) =>
    Object.entries(run.sites.owners).some(([key, each]) => each === owner && key.startsWith(`${repo}/`)),
  );
  for (const amendment of finish.decisions) amend(run, owner, repos, amendment);
  fixDecisions(run, repos);
  return true;
}

/** A finding that its owner disputes stays open, unless the review reads the answer and withdraws it. */
function answerReview(run: Run<'sites' | 'change'>, finding: TrackedSite, owner: string, answer: string): void {
  settle(finding, 'open', `Review: ${finding.reason} ${owner} disagrees: ${answer}`);
  const reason = `Finding ${finding.id}, on ${fileKey(finding)}, was: ${finding.reason} ${owner} answers: ${answer} Withdraw it if that settles it. Otherwise a person decides.`;
  addSite(run, {
    repo: finding.repo,
    path: '.',
    line: 1,
    rank: 'edit',
    origin: 'task',
    owner: 'review',
    answers: finding.id,
    reason,
  });
}

/** The review has one round of findings, so an answer draws no new ones. */
function withdrawFindings(run: Run<'sites'>, tasks: TrackedSite[], { withdrawn = [] }: Finish): void {
  for (const site of run.sites.all.filter(
    ({ id }) => withdrawn.includes(id) && tasks.some(({ answers }) => answers === id),
  ))
    settle(site, 'skipped', `${site.verdict} The review agrees.`);
}

async function record(run: Run, work: Work, finish: Finish, sites: TrackedSite[]): Promise<void> {
  const { owner, transcript, knowledge, told } = work;
  const specialist = getSpecialist(run, owner).name;
  const heard = run.specialists.contexts[owner]?.told ?? [];
  keepContext(run, owner, { transcript, knowledge, told, commits: work.commits, summary: finish.summary });
  for (const page of run.snapshot.knowledge.filter(({ name }) => knowledge.includes(name))) {
    noteVersion(run, `knowledge/${page.name}`, page.version);
  }
  for (const text of told.filter((each) => !heard.includes(each)))
    addLesson(run, { kind: 'correction', specialist, knowledge, text });
  noteAssumptions(run, owner, finish.assumptions);
  const step = { kind: 'deploy', repo: sites[0]?.repo ?? '' } as const;
  for (const text of finish.prerequisites ?? []) addRolloutStep(run, { ...step, text, isFirst: true });
  for (const text of finish.rollout) addRolloutStep(run, { ...step, text });

  for (const site of sites) {
    const { outcome = 'skipped', reason = `${owner} has reported.` } =
      finish.sites.find(({ ids }) => ids.includes(site.id)) ?? {};
    const isDisputed = site.raisedBy === 'review' && outcome === 'skipped';
    if (isDisputed) answerReview(run, site, owner, reason);
    else settle(site, outcome, reason);
    if (site.outcome !== site.draft?.outcome || site.basis === 'hint') amendSite(site, { basis: 'judgement' });
    if (site.origin === 'search' || site.origin === 'task' || outcome !== 'changed') continue;
    const { repo, path, raisedBy: rule, detail: text = site.reason } = site;
    addLesson(run, {
      kind: site.origin === 'check' ? 'check' : site.comment ? 'correction' : 'finding',
      specialist,
      knowledge,
      repo,
      path,
      rule,
      text,
      mend: reason,
    });
  }

  if (sites.some(({ answers }) => answers)) return withdrawFindings(run, sites, finish);
  addCorrections(run, finish.corrections ?? []);
  if (owner === 'review') recordEvidence(run, { review: { summary: finish.summary, on: hash(run.change.commits) } });
  else if (!canEdit(getSpecialist(run, owner)) && sites.some((site) => site.origin === 'task')) {
    addReport(
      run,
      owner.replace(/^./, (letter) => letter.toUpperCase()),
      finish.summary,
    );
  }
  // Validation names the files; their owners need the log as well.
  const failure = sites.find((site) => site.origin === 'check');
  for (const finding of finish.findings) {
    const site = await sendFinding(run, { ...finding, rule: specialist }, 'finding', work.stage);
    if (failure && specialist === 'validation')
      amendSite(site, { origin: 'check', raisedBy: failure.raisedBy, detail: failure.detail });
  }
}
