import type { Handback } from '../../contracts/activities.js';
import { addUsage, NO_USAGE } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import { canEdit } from '../../contracts/specialist.js';
import { readWork, type Work } from '../state/work.js';
import { commitFrom } from '../store/commit.js';
import { hash } from '../store/hash.js';
import type { Finish } from '../state/account.js';
import { settle, type TrackedSite } from '../state/checkpoint.js';
import { amend, decisionsOf } from './seed-decisions.js';
import { bring, changedFilesOf, changesOf, moveTo, type Run, specialistFor, stampOf, treeOf } from '../state/run.js';
import { sendFinding } from '../owners/send.js';

/** Overlays the specialists' files in a fixed order. One that failed or stopped short leaves nothing behind. */
export async function merge(run: Run, handbacks: Handback[]): Promise<object> {
  const { state } = run;
  for (const { owner, usage, work: id, failure, question, stopped } of handbacks) {
    state.usage[owner] = addUsage(state.usage[owner] ?? NO_USAGE, usage);
    const work = await readWork(run.store, id);
    const sites = state.sites.filter((site) => work.sites.includes(site.id));
    if (failure || question) continue;
    if (!work.finish) {
      for (const site of sites) settle(site, 'open', `${site.reason} ${owner} did not finish. ${stopped}`);
    } else if (await overlay(run, work, work.finish)) {
      await record(run, work, work.finish, sites);
    }
  }
  return {};
}

/** False if an earlier specialist claimed one of the same files: this one's sites stay due, and it runs again. */
async function overlay(run: Run, { owner, start, commits }: Work, finish: Finish): Promise<boolean> {
  const { state } = run;
  await bring(run, commits);
  const files = await changedFilesOf(run, commits, start);
  if (files.some((file) => (state.owners[fileKey(file)] ?? owner) !== owner)) return false;
  for (const file of files) state.owners[fileKey(file)] = owner;
  for (const { after } of changesOf(run, commits, start)) {
    const paths = files.filter(({ repo }) => repo === after.repo).map(({ path }) => path);
    await moveTo(run, await commitFrom(treeOf(run, after.repo), after, stampOf(run, owner), paths));
  }
  if (files.length) state.written = hash(state.commits);
  const repos = Object.keys(state.commits).filter((repo) =>
    Object.entries(state.owners).some(([key, each]) => each === owner && key.startsWith(`${repo}/`)),
  );
  for (const amendment of finish.decisions) amend(run, owner, repos, amendment);
  state.fixed = [...new Set([...state.fixed, ...repos])];
  return true;
}

async function record(run: Run, work: Work, finish: Finish, sites: TrackedSite[]): Promise<void> {
  const { state } = run;
  const { owner, transcript, knowledge, told } = work;
  const specialist = specialistFor(run, owner).name;
  const heard = state.contexts[owner]?.told ?? [];
  state.contexts[owner] = { transcript, knowledge, told, commits: work.commits, summary: finish.summary };
  for (const page of run.snapshot.knowledge.filter(({ name }) => knowledge.includes(name))) {
    state.versions[`knowledge/${page.name}`] = page.version;
  }
  for (const text of told.filter((each) => !heard.includes(each)))
    state.lessons.push({ kind: 'correction', specialist, knowledge, text });
  decisionsOf(run).notes.push(...finish.assumptions.map((text) => ({ kind: 'assumption' as const, by: owner, text })));
  const steps = finish.rollout.filter((text) => !state.rollout.some((step) => step.text === text));
  state.rollout.push(...steps.map((text) => ({ kind: 'deploy' as const, repo: sites[0]?.repo ?? '', text })));

  for (const site of sites) {
    const { outcome = 'skipped', reason = `${owner} has reported.` } =
      finish.sites.find(({ ids }) => ids.includes(site.id)) ?? {};
    const isDisputed = site.raisedBy === 'review' && outcome === 'skipped';
    if (isDisputed) settle(site, 'open', `Review: ${site.reason} ${owner} disagrees: ${reason}`);
    else settle(site, outcome, reason);
    if (site.outcome !== site.draft?.outcome || site.basis === 'hint') site.basis = 'judgement';
    if (site.origin === 'search' || site.origin === 'task' || outcome !== 'changed') continue;
    const { repo, path, raisedBy: rule, detail: text = site.reason } = site;
    state.lessons.push({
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

  if (owner === 'review') state.review = { summary: finish.summary, on: hash(state.commits) };
  else if (!canEdit(specialistFor(run, owner)) && sites.some((site) => site.origin === 'task')) {
    state.reports.push({ title: owner.replace(/^./, (letter) => letter.toUpperCase()), text: finish.summary });
  }
  // Validation names the files; their owners need the log as well.
  const failure = sites.find((site) => site.origin === 'check');
  for (const finding of finish.findings) {
    const site = await sendFinding(run, { ...finding, rule: specialist }, 'finding', work.stage);
    if (failure && specialist === 'validation')
      Object.assign(site, { origin: 'check', raisedBy: failure.raisedBy, detail: failure.detail });
  }
}
