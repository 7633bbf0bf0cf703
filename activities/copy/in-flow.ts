/** Drafts the sites that the flow has found. */

import { posix } from 'node:path';
import { applyPatch, structuredPatch } from 'diff';
import { type Discovery, fileKey, type Subject } from '../../contracts/site.js';
import { type Drafting, draftColumns } from '../columns/draft.js';
import { openFlow } from '../columns/open-flow.js';
import { recallRoute } from '../columns/subject.js';
import type { Task } from '../flow/edit/plan.js';
import type { Flow } from '../flow/graph/flow.js';
import type { Edit } from '../flow/source/place.js';
import { whyLocked } from '../owners/send.js';
import { listFlowSources, listNewFields } from '../search/flow.js';
import { moveTo, openTree } from '../state/change.js';
import { noteNumber } from '../state/decisions.js';
import { makeStamp } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { amendSite, claimFile, type TrackedSite } from '../state/sites.js';
import { commitFiles } from '../store/commit.js';
import { guessCategory, saysGenerated } from '../syntax/categories.js';
import { decodeFile } from '../syntax/encoding.js';

export async function whyNotWritten(
  run: Run<'change'>,
  base: Flow,
  edit: Edit,
  beside: Edit[],
): Promise<string | undefined> {
  const tree = openTree(run, edit.repo, run.snapshot.start);
  const bytes = await tree.read(edit.path);
  if (bytes && !decodeFile(bytes)?.encode(base.readText(edit) + edit.text))
    return `The encoding of ${edit.path} cannot hold the new text. Save it as UTF-8.`;
  if (bytes && saysGenerated(edit.path, base.readText(edit))) return `${edit.path} says that it is generated.`;
  if (bytes && guessCategory(edit.path) === 'released')
    return `${edit.path} looks like a released version. If it is one, the change belongs in the next.`;
  if (bytes) return whyLocked(run, edit);
  const siblings = (await tree.paths()).filter((path) => posix.dirname(path) === posix.dirname(edit.path));
  const hits = await tree.grep(
    siblings
      .map((path) => posix.basename(path).replace(/(\.up|\.down)?\.sql$/, ''))
      .filter((stem) => /^V?\d.*_/.test(stem))
      .slice(-3),
  );
  const listing = hits.find(({ path }) => !/\.(md|sql)$/.test(path) && !beside.some((each) => each.path === path));
  return listing
    ? `This migration may have been applied, and ${listing.path} has to list the next: write a new one modelled on it.`
    : whyLocked(run, edit);
}

/** What is said of a site whose edits were made, the first of them in `file`. */
type Describe = (site: TrackedSite, file: string) => string;

function judgeDraft(
  flow: Flow,
  site: TrackedSite,
  tasks: Task[],
  written: Set<string>,
  describe: Describe,
): NonNullable<TrackedSite['draft']> {
  const isAt = ({ place }: Pick<Task, 'place'>) =>
    fileKey(place) === fileKey(site) && flow.findLine(place) === site.line;
  const here = tasks.filter((task) => isAt(task) || task.edits.some((place) => isAt({ place })));
  const inFile = tasks.filter(({ place }) => fileKey(place) === fileKey(site));
  const stop = (here.length ? here : inFile).find(({ state }) => state === 'open');
  const edits = here.flatMap((task) => task.edits);
  if (stop) return { outcome: 'open', reason: stop.reason };
  if (!edits.length && !here.length)
    return site.present?.length
      ? { outcome: 'skipped', reason: 'already there' }
      : { outcome: 'open', reason: site.reason };
  if (!edits.length)
    return {
      outcome: 'skipped',
      reason: here.some(({ state }) => state === 'present') ? 'already there' : (here[0]?.reason ?? ''),
    };
  if (!edits.every((edit) => written.has(fileKey(edit))))
    return { outcome: 'open', reason: `${site.reason} Its file was changed before it could be drafted.` };
  return { outcome: 'changed', reason: describe(site, edits[0]?.path ?? '') };
}

/** A file with the draft's text. It may have that already, or may have been edited elsewhere since the run began. */
function rewrite(base: string, drafted: string, now: Buffer | undefined): Buffer | undefined {
  const file = now && decodeFile(now);
  if (!file) return now || base ? undefined : Buffer.from(drafted);
  const isPlain = file.text === base || file.text === drafted;
  const text = isPlain
    ? drafted
    : base && applyPatch(file.text, structuredPatch('', '', base, drafted, '', '', { context: 2 }));
  return text ? file.encode(text) : undefined;
}

/** Copying carries a value and makes none, so a computed field that no program is known to fill is not done. */
function keepUnfilledOpen(run: Run<'sites'>, { startsAtEntity }: Subject): void {
  const computed = run.request.fields?.find(({ expression, source }) => expression || source);
  const sites = run.sites.all.filter(({ origin, rank }) => origin === 'search' && rank === 'edit');
  const isFilled =
    startsAtEntity || sites.some(({ inFlow, role }) => !inFlow && (role === 'fills' || role === 'carries'));
  const first = sites.find(({ inFlow, draft }) => inFlow && draft?.outcome !== 'skipped');
  if (computed && !isFilled && first?.draft?.outcome === 'changed')
    amendSite(first, {
      draft: { outcome: 'open', reason: `${first.draft.reason}, but nothing gives ${computed.name} its own value yet` },
    });
}

/**
 * The whole route is planned and judged on the commits that the run began with, by the decisions as they now stand.
 * Only the files of the sites that are due are then written.
 */
export async function writeDraft(
  run: Run<'sites' | 'decisions' | 'change'>,
  subject: Subject,
  sites: TrackedSite[],
  make: (drafting: Omit<Drafting, 'buildGoal'>) => ReturnType<typeof draftColumns>,
  describe: Describe,
): Promise<void> {
  const { snapshot } = run;
  const sources = listFlowSources(run, snapshot.start, subject.programs);
  const base = await openFlow(sources);
  const { tasks, texts } = await make({
    base,
    flowWith(changed) {
      const buildOverlay = (repo: string) =>
        new Map(
          [...changed].flatMap(([key, text]) =>
            key.startsWith(`${repo}/`) ? [[key.slice(repo.length + 1), text]] : [],
          ),
        );
      return openFlow(sources.map((source) => ({ ...source, overlay: buildOverlay(source.tree.repo) })));
    },
    whyLocked: (edit, beside) => whyNotWritten(run, base, edit, beside),
  });
  const due = new Map(sites.map((site) => [fileKey(site), site]));
  const written = new Set<string>();
  for (const repo of new Set(sites.map((site) => site.repo))) {
    const tree = openTree(run, repo);
    const changes = new Map<string, Buffer>();
    for (const { place, edits, numbers = {} } of tasks.filter((task) => task.place.repo === repo)) {
      for (const edit of edits.filter(
        (each) => (due.has(fileKey(place)) || due.has(fileKey(each))) && !written.has(fileKey(each)),
      )) {
        const content = rewrite(base.readText(edit), texts.get(fileKey(edit)) ?? '', await tree.read(edit.path));
        if (!content) continue;
        changes.set(edit.path, content);
        written.add(fileKey(edit));
        claimFile(run, edit, (due.get(fileKey(edit)) ?? due.get(fileKey(place)))?.owner ?? '');
      }
      for (const [name, number] of Object.entries(due.has(fileKey(place)) ? numbers : {}))
        noteNumber(run, place, name, number);
    }
    const files = [...changes].map(([path, content]) => ({ path, content }));
    await moveTo(run, await commitFiles(tree, files, makeStamp(run, 'Draft')));
  }
  for (const site of sites) amendSite(site, { draft: judgeDraft(base, site, tasks, written, describe) });
}

export async function draftInFlow(
  run: Run<'sites' | 'decisions' | 'change'>,
  found: Discovery,
  subject: Subject,
  sites: TrackedSite[],
): Promise<void> {
  function buildGoal(flow: Flow) {
    const route = recallRoute(flow, subject, found.follow[0] ?? '');
    return { route, fields: listNewFields(run, found, route, subject) };
  }
  await writeDraft(
    run,
    subject,
    sites,
    (drafting) => draftColumns({ ...drafting, buildGoal, hasSpecialist: run.snapshot.hasModel }),
    (site, file) => (site.newFile ? `added by the new migration ${file}` : `copied from ${site.name}`),
  );
  keepUnfilledOpen(run, subject);
}
