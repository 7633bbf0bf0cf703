/** Gives the columns that a draft has changed in models their migration. */
import { fileKey } from '../../contracts/site.js';
import { findModelChanges, type ModelChanges, writeModelMigration } from '../migrations/index.js';
import { findGenerator } from '../owners/choose.js';
import { whyLocked } from '../owners/send.js';
import { buildSearch } from '../search/question.js';
import { listChanges, moveTo, openTree } from '../state/change.js';
import { makeStamp } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { amendSite, claimFile, settle } from '../state/sites.js';
import { commitFiles } from '../store/commit.js';
import { readDiff } from '../syntax/diff.js';

type DraftRun = Run<'sites' | 'change'>;

async function draftSeries(run: DraftRun, repo: string, found: ModelChanges): Promise<void> {
  const { series, changes } = found;
  const applied = new Set(series.ups.map(({ file }) => file.path));
  const [model] = changes.filter(({ isMigrated }) => !isMigrated);
  // The tool's own generator knows best.
  if (!model || [...applied].some((path) => findGenerator(run, { repo, path }))) return;
  const written = writeModelMigration(found);
  const files =
    'edits' in written ? written.edits.map(({ path, text }) => ({ repo, path, content: Buffer.from(text) })) : [];
  const refusal =
    'refusal' in written
      ? `This migration may have been applied, and ${written.refusal}: write a new one modelled on it.`
      : files.map((file) => whyLocked(run, file)).find(Boolean);
  const sites = run.sites.all.filter(
    (site) =>
      site.origin === 'search' &&
      site.repo === repo &&
      applied.has(site.path) &&
      site.owner &&
      site.outcome !== 'changed',
  );
  const draft = {
    outcome: refusal ? 'open' : 'changed',
    reason: refusal ?? `added by the new migration ${files[0]?.path}`,
  } as const;
  for (const site of sites) {
    amendSite(site, { draft, basis: 'fact' });
    if (site.outcome) settle(site, draft.outcome, draft.reason);
  }
  if (refusal) return;
  const owner = sites[0]?.owner ?? run.sites.owners[fileKey({ repo, path: model.path })] ?? '';
  for (const file of files) claimFile(run, file, owner);
  await moveTo(run, await commitFiles(openTree(run, repo), files, makeStamp(run, 'Draft')));
}

/** What it cannot write is found again by the rule `migration-missing`. */
export async function draftMigrations(run: DraftRun): Promise<void> {
  const { to } = run.request;
  const [from] = buildSearch(run)?.follow ?? [];
  const renames = from && typeof to === 'string' ? { [from]: to } : {};
  for (const change of listChanges(run)) {
    for (const found of await findModelChanges(await readDiff(change), renames))
      await draftSeries(run, change.after.repo, found);
  }
}
