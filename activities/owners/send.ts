import { REPAIR } from '../../contracts/activities.js';
import type { FileRef, Finding, Site } from '../../contracts/site.js';
import { changelogOf } from '../ship/changelog.js';
import { isPending, settle, type TrackedSite } from '../state/checkpoint.js';
import { type Run, repoOf } from '../state/run.js';
import { adopt, generatorOf, isProtected, stageOf } from './choose.js';

type NewSite = Site & Pick<TrackedSite, 'origin'> & Partial<TrackedSite>;

/** A search says for itself what its sites rest on. */
const BASES = { search: undefined, task: 'fact', check: 'fact', compatibility: 'fact', finding: 'judgement' } as const;

export function addSite({ state }: Run, site: NewSite): TrackedSite {
  const basis = site.basis ?? BASES[site.origin];
  const tracked = { stage: REPAIR, at: state.commits[site.repo] ?? '', ...site, basis, id: state.nextSiteId++ };
  state.sites.push(tracked);
  return tracked;
}

export function dropSites({ state }: Run, isStale: (site: TrackedSite) => boolean): void {
  state.sites = state.sites.filter((site) => !isStale(site));
}

/** What is still due has used up its repairs, and later work must not win it more. */
export function leaveOpen({ state }: Run): void {
  for (const site of state.sites.filter((each) => isPending(each) && each.owner !== 'review'))
    settle(site, 'open', site.reason);
}

/** Why no specialist may edit a file, if none may. */
export function whyLocked(run: Run, file: FileRef): string | undefined {
  const generator = generatorOf(run, file);
  if (generator) return `It is generated from ${generator.inputs.join(', ')}: change those instead.`;
  if (changelogOf(run, repoOf(run, file.repo)) === file.path) return 'Fieldwork writes its entry.';
  return isProtected(run, file) ? 'It is protected, so only a person may change it.' : undefined;
}

/** Sends a place to the owner of its file. Where nobody can act on it, it stays open for a person. */
export async function sendToOwner(run: Run, site: NewSite): Promise<TrackedSite> {
  const locked = whyLocked(run, site);
  const owner = locked || run.template.report ? undefined : await adopt(run, site);
  const tracked = addSite(run, { ...site, owner });
  if (!owner || !run.snapshot.hasModel) settle(tracked, 'open', [site.reason, locked].filter(Boolean).join(' '));
  return tracked;
}

/** A finding waits for its owner's stage, so that nothing is edited before a plan is approved. */
export async function sendFinding(run: Run, finding: Finding, origin: 'finding' | 'compatibility', during = REPAIR) {
  const { repo, path, line, rule, message } = finding;
  const site = await sendToOwner(run, { repo, path, line, rank: 'edit', reason: message, origin, raisedBy: rule });
  if (site.owner && during !== REPAIR) site.stage = Math.max(during, stageOf(run, site.owner));
  return site;
}
