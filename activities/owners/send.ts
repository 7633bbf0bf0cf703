import { REPAIR } from '../../contracts/activities.js';
import type { FileRef, Finding } from '../../contracts/site.js';
import { findChangelog } from '../ship/changelog.js';
import { isLeftAlone } from '../state/change.js';
import { getRepo, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { addSite, amendSite, type NewSite, settle, type TrackedSite } from '../state/sites.js';
import { adopt, findGenerator, findStage, isProtected } from './choose.js';

/** Why no specialist may edit a file, if none may. */
export function whyLocked(run: PinnedRun, file: FileRef): string | undefined {
  const generator = findGenerator(run, file);
  if (generator) return `It is generated from ${generator.inputs.join(', ')}: change those instead.`;
  if (findChangelog(run, getRepo(run, file.repo)) === file.path) return 'Fieldwork writes its entry.';
  return isProtected(run, file) ? 'It is protected, so only a person may change it.' : undefined;
}

/** Sends a place to the owner of its file. Where nobody can act on it, it stays open for a person. */
export async function sendToOwner(run: Run<'sites' | 'change'>, site: NewSite): Promise<TrackedSite> {
  const isDropped = isLeftAlone(run, site);
  const locked = whyLocked(run, site) ?? (isDropped ? 'A person dropped the edits to this file.' : undefined);
  const owner = locked || run.template.report ? undefined : await adopt(run, site);
  const tracked = addSite(run, { ...site, owner });
  // A person's word goes before a specialist's, though not before a fact.
  const outcome = isDropped && site.origin === 'finding' ? 'skipped' : 'open';
  if (!owner || !run.snapshot.hasModel) settle(tracked, outcome, [site.reason, locked].filter(Boolean).join(' '));
  return tracked;
}

/** A finding waits for its owner's stage, so that nothing is edited before a plan is approved. */
export async function sendFinding(
  run: Run<'sites' | 'change'>,
  finding: Finding,
  origin: 'finding' | 'compatibility',
  during = REPAIR,
) {
  const { repo, path, line, rule, message, isByName } = finding;
  const site = await sendToOwner(run, {
    repo,
    path,
    line,
    rank: 'edit',
    reason: message,
    origin,
    raisedBy: rule,
    isByName,
  });
  if (site.owner && during !== REPAIR) amendSite(site, { stage: Math.max(during, findStage(run, site.owner)) });
  return site;
}
