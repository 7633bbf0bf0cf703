/** A run that 0.1.0 began found its SQL and schemas by their names, and only the flow drafts those now. */

import { unlessBad } from '../../contracts/bad-input.js';
import { fileKey } from '../../contracts/site.js';
import { find } from '../search/find.js';
import type { Run } from '../state/run.js';
import {
  addSite,
  dropSites,
  isPending,
  keepDiscovery,
  readDiscovery,
  settle,
  type TrackedSite,
} from '../state/sites.js';

/** Puts the flow's sites in the place of those that such a run has not begun on. */
export async function catchUpWithFlow(run: Run): Promise<void> {
  const old = run.sites.all.filter((site) => site.origin === 'search' && !site.basis && !site.draft && isPending(site));
  const before = await readDiscovery(run);
  if (!old.length || !run.template.draft || before.subject) return;
  const atStart = { ...run, change: { ...run.change, commits: run.snapshot.start } };
  // A request that today's search would refuse goes on with the sites that it has.
  const found = (await find(atStart).catch(unlessBad)) ?? before;
  if ('choices' in found || !found.subject) return;
  await keepDiscovery(run, { ...before, subject: found.subject, route: found.route });
  const waiting = new Map(old.map((site) => [fileKey(site), site]));
  const facts = found.sites.filter((site) => site.inFlow && site.basis === 'fact' && waiting.has(fileKey(site)));
  dropSites(run, (site) => old.includes(site) && facts.some((fact) => fileKey(fact) === fileKey(site)));
  for (const fact of facts) {
    const { owner, stage, at } = waiting.get(fileKey(fact)) as TrackedSite;
    const site = addSite(run, { ...fact, origin: 'search', owner, stage, at });
    if (fact.rank !== 'edit') settle(site, 'skipped', fact.reason);
  }
}
