import type { FieldDecision } from '../../contracts/decisions.js';
import { fileKey, type Search } from '../../contracts/site.js';
import { draft } from '../draft/index.js';
import { describeHops, listForms } from '../search/hops.js';
import { buildSearch } from '../search/question.js';
import { moveTo, openTree } from '../state/change.js';
import { getDecisions, noteNumber } from '../state/decisions.js';
import { makeStamp } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { amendSite, claimFile, readDiscovery, type TrackedSite } from '../state/sites.js';
import { commitFiles } from '../store/commit.js';
import { draftInFlow } from './in-flow.js';
import { joinTakenTables } from './taken.js';

/** Copies the precedent at sites, from the decisions as they now stand, and notes on each what came of it. */
export async function copyPrecedent(
  run: Run<'sites' | 'decisions' | 'change' | 'evidence'>,
  all: TrackedSite[],
): Promise<void> {
  const search = buildSearch(run);
  if (!search || !all.length) return;
  const found = await joinTakenTables(run, await readDiscovery(run), all);
  const inFlow: TrackedSite[] = [];
  for (const repo of new Set(all.map((site) => site.repo))) {
    const fields = getDecisions(run).fields.filter((field) => field.repo === repo);
    const along = listForms(run, found, repo);
    const hops = along.flatMap((forms) => forms.slice(1).map(({ from }) => from?.file));
    // Only the flow can tell what lies before a hop and what after, and only for a hop that it has.
    const isTraced = hops.every(
      (file) => file && found.sites.some((site) => site.inFlow && fileKey(site) === fileKey(file)),
    );
    const own = all.filter((site) => site.repo === repo);
    const reason = `${along.flatMap(describeHops).join('. ')}. Copying cannot tell which form belongs here.`;
    for (const site of own.filter((each) => hops.length && !(each.inFlow && isTraced)))
      amendSite(site, { draft: { outcome: 'open', reason } });
    inFlow.push(...own.filter((site) => site.inFlow && !site.draft));
    const inCode = own.filter((site) => !site.inFlow && !site.draft);
    if (inCode.length) await copyInCode(run, repo, { ...search, follow: found.follow }, fields, inCode);
  }
  if (found.subject && inFlow.length) await draftInFlow(run, found, found.subject, inFlow);
}

async function copyInCode(
  run: Run<'sites' | 'decisions' | 'change'>,
  repo: string,
  search: Search,
  fields: FieldDecision[],
  all: TrackedSite[],
) {
  const tree = openTree(run, repo);
  const { precedent } = getDecisions(run);
  const { subject } = await readDiscovery(run);
  // The flow's sites count where they hold a migration, or the query that computes the field.
  const everySite = run.sites.all.filter(
    ({ origin, rank, inFlow, newFile }) =>
      origin === 'search' && rank === 'edit' && (!inFlow || newFile || subject?.startsAtEntity),
  );
  // A fixture of input never holds a computed value, and one of output needs the true one, not a sample.
  const isComputed = fields.some(({ expression, source }) => expression || source);
  const fixtures = all.filter((site) => isComputed && site.role === 'tests');
  for (const site of fixtures)
    amendSite(site, {
      draft: { outcome: 'open', reason: "Test data was left alone: the field's value cannot be copied." },
    });
  const sites = all.filter((site) => !fixtures.includes(site));
  // A field of the precedent's own type is declared just as that is, whatever each stage calls the type.
  const typed = fields.map((field) => (field.type === precedent?.type ? { ...field, type: undefined } : field));
  const { changes, outcomes, numbers } = await draft({ tree, sites, search, fields: typed, everySite });
  for (const [index, site] of sites.entries()) amendSite(site, { draft: outcomes[index] });
  for (const { field, path, number } of numbers) noteNumber(run, { repo, path }, field, number);
  const creator = sites.find((site) => site.newFile)?.owner ?? sites[0]?.owner ?? '';
  for (const { path } of changes) claimFile(run, { repo, path }, creator);
  await moveTo(run, await commitFiles(tree, changes, makeStamp(run, 'Draft')));
}
