import type { Preview } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import { listChangedFiles, listChanges } from '../state/change.js';
import { getDecisions } from '../state/decisions.js';
import type { Run } from '../state/run.js';
import { isCandidate, type TrackedSite } from '../state/sites.js';
import { diffText } from '../store/tree.js';
import { clip } from '../text/clip.js';
import { fieldText } from '../text/field.js';
import { maskSecrets } from '../text/secrets.js';

/** A preview enters the history twice: as an activity's result, and in the memo. */
const MOST_ITEMS = 40;
const LONGEST_NOTE = 240;
const LONGEST_DIFF = 20_000;

function describeSites(sites: TrackedSite[]): string {
  const said = sites.map(
    (site) =>
      `${site.origin === 'task' ? 'A task' : `Line ${site.line}`}${isCandidate(site) ? ', perhaps' : ''}: ${site.reason}`,
  );
  const kept = said.filter((_, index) => !index || said.slice(0, index + 1).join(' ').length <= LONGEST_NOTE);
  const more = said.length - kept.length;
  return clip(kept.join(' '), LONGEST_NOTE) + (more ? ` (and ${more} more)` : '');
}

/** The files that have work left, those that are sure to change first. */
function listPlannedFiles({ sites }: Run<'sites'>): Preview['files'] {
  const due = sites.all.filter(({ outcome, rank }) => (outcome ?? 'open') === 'open' && rank !== 'elsewhere');
  const byFile = new Map<string, [TrackedSite, ...TrackedSite[]]>();
  for (const site of due.toSorted((a, b) => Number(isCandidate(a)) - Number(isCandidate(b)))) {
    const earlier = byFile.get(fileKey(site));
    byFile.set(fileKey(site), earlier ? [...earlier, site] : [site]);
  }
  return [...byFile.values()].map((own) => ({ repo: own[0].repo, path: own[0].path, note: describeSites(own) }));
}

function listFields(run: Run<'decisions'>): string[] {
  const repos = new Map<string, string[]>();
  for (const field of getDecisions(run).fields) {
    const text = clip(fieldText({ ...field, sample: undefined }), LONGEST_NOTE);
    repos.set(text, [...(repos.get(text) ?? []), field.repo]);
  }
  return [...repos].slice(0, MOST_ITEMS).map(([text, names]) => `${text} (${names.join(', ')})`);
}

/** What an approval would let through: the change so far or, before any edit, the plan for it. */
export async function previewChange(run: Run<'sites' | 'decisions' | 'change'>): Promise<Preview> {
  const changed = (await listChangedFiles(run)).map(({ repo, path, status }) => ({ repo, path, note: status }));
  const all = changed.length ? changed : listPlannedFiles(run);
  const files = run.snapshot.workspace.repos.flatMap(({ name }) => all.filter(({ repo }) => repo === name));
  const diffs = await Promise.all(listChanges(run).map(({ before, after }) => diffText(before, after)));
  const advice = `"fieldwork diff ${run.ref.id}" shows it all.`;
  return {
    repos: [...new Set(files.map(({ repo }) => repo))],
    fields: listFields(run),
    files: files.slice(0, MOST_ITEMS),
    moreFiles: Math.max(0, files.length - MOST_ITEMS),
    ...(changed.length > 0 && { diff: clip(maskSecrets(diffs.join('\n')), LONGEST_DIFF, advice) }),
  };
}
