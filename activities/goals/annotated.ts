/** What the goals share that ask something of a column's entries: the sites, the draft, the question and its evidence. */
import pluralize from 'pluralize';
import type { Evidence } from '../../contracts/result.js';
import { type Discovery, type Finding, fileKey, type Site } from '../../contracts/site.js';
import { type Demand, draftAnnotations, type FoundEntry, isMet, readEntry } from '../columns/annotations.js';
import { openFlow } from '../columns/open-flow.js';
import { makeSite } from '../columns/sites.js';
import { locateAll, recallColumns } from '../columns/subject.js';
import { whyNotWritten } from '../copy/in-flow.js';
import type { Flow } from '../flow/graph/flow.js';
import { type Column, formatColumn } from '../flow/graph/nodes.js';
import { findNamed } from '../flow/questions/entity.js';
import { getRelation } from '../flow/questions/route.js';
import { carries, walkDown } from '../flow/questions/walk.js';
import { listFlowSources, openFlowAt } from '../search/flow.js';
import { moveTo, openTree } from '../state/change.js';
import { recordEvidence } from '../state/evidence.js';
import { makeStamp, type PinnedRun } from '../state/pinned.js';
import { amendSite, claimFile, isLeftOut, readDiscovery, type TrackedSite } from '../state/sites.js';
import { commitFiles } from '../store/commit.js';
import { decodeFile } from '../syntax/encoding.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal, GoalRun } from './goal.js';

export type Asking = Pick<PinnedRun, 'request'>;

export interface Wanted extends Demand {
  /** The column, as `relation.column`. */
  name: string;
  /** What is to be true of it: "is marked as deprecated". */
  claim: string;
  /** What else the request asks, which only a specialist or a person can do or confirm. */
  beyond?: string;
}

export interface Annotation {
  /** The entries that one requested column needs. `own` are its columns in the entity's relations. */
  want(run: Asking, flow: Flow, own: Column[], found: Discovery): Wanted[];
  /** Whether it must follow the column's copies, so that a reader which the flow cannot see leaves it open. */
  followsCopies: boolean;
  /** Whether it holds in the files that the flow does not read. `isInFlow`: the flow has entries for every column. */
  holdsOutside(run: GoalRun, found: Discovery, isInFlow: boolean): Promise<boolean>;
}

export const describeWanted = (column: Column, { definition }: FoundEntry) => ({
  definition,
  column: column.name,
  name: formatColumn(column),
});

/** The columns of the very relations that the request names or, if it names none so, of all the entity's layers. */
export function keepNamed(run: Asking, columns: Column[]): Column[] {
  const asked = (run.request.entity ?? []).map((name) => name.toLowerCase());
  const named = columns.filter((column) => asked.includes(getRelation(column).name.toLowerCase()));
  return named.length >= asked.length ? named : columns;
}

/** A table outside the workspace has no entries, so the entity's first model stands for it. */
function findOwnColumns(run: PinnedRun, flow: Flow, { subject }: Discovery, name: string): Column[] {
  const known = subject ? recallColumns(flow, subject) : [];
  const all = known.filter((column) => locateAll(flow, [[[getRelation(column)]]], name, true).columns.includes(column));
  const layers = new Set((run.request.entity ?? []).flatMap((entity) => findNamed(flow, entity).flat()));
  const isInside = (column: Column) => column.shape.relation?.definitions.length;
  return all.flatMap((column) => {
    if (isInside(column)) return column;
    const copied = [...walkDown(flow, [column], carries).columns];
    return copied.find((each) => isInside(each) && layers.has(getRelation(each))) ?? [];
  });
}

const identify = ({ definition, column }: Demand) => `${definition} ${column.toLowerCase()}`;

/** It is always asked of the commits that the run began with, so that an edit cannot change the question. */
async function ask(annotation: Annotation, run: GoalRun, found: Discovery) {
  const flow = await openFlowAt(run, run.snapshot.start, found.subject?.programs);
  const each = found.follow.map((name) => annotation.want(run, flow, findOwnColumns(run, flow, found, name), found));
  const wanted = [...new Map(each.flat().map((one) => [identify(one), one])).values()];
  return { flow, wanted, isInFlow: each.length > 0 && each.every((own) => own.length > 0) };
}

async function locate(annotation: Annotation, run: GoalRun, found: Discovery) {
  const { flow, wanted, isInFlow } = await ask(annotation, run, found);
  const sites = wanted.flatMap((one): Site[] => {
    const { entry, annotator } = readEntry(flow, one) ?? {};
    if (!entry) return [];
    const reason = `${one.name} ${entry.isWritten ? 'is' : 'belongs'} in ${annotator?.label}.`;
    return [
      makeSite(flow, entry.place, { rank: 'edit', role: 'describes', name: one.column, entry: identify(one), reason }),
    ];
  });
  const lines = new Set(sites.map((site) => `${fileKey(site)}:${site.line}`));
  const others = found.sites.flatMap((site): Site[] => {
    if (!site.inFlow || !isInFlow) return [site];
    if (site.unread) return annotation.followsCopies ? [site] : [];
    return lines.has(`${fileKey(site)}:${site.line}`) || site.basis === 'hint' ? [] : [{ ...site, rank: 'consider' }];
  });
  return { sites: [...sites, ...others], isWhole: isInFlow };
}

async function draft(annotation: Annotation, run: GoalRun, sites: TrackedSite[]): Promise<void> {
  const found = await readDiscovery(run);
  const { wanted } = await ask(annotation, run, found);
  const due = new Map(
    wanted.flatMap((one) => sites.filter(({ entry }) => entry === identify(one)).map((site) => [one, site])),
  );
  if (!due.size) return;
  const sources = listFlowSources(run, run.change.commits, found.subject?.programs);
  const base = await openFlow(sources);
  const keepOwn = (texts: Map<string, string>, repo: string) =>
    new Map(
      [...texts].flatMap(([key, text]) => (key.startsWith(`${repo}/`) ? [[key.slice(repo.length + 1), text]] : [])),
    );
  const { texts, refusals } = await draftAnnotations(
    {
      base,
      flowWith: (changed) =>
        openFlow(sources.map((source) => ({ ...source, overlay: keepOwn(changed, source.tree.repo) }))),
      whyLocked: (edit, beside) => whyNotWritten(run, base, edit, beside),
    },
    [...due.keys()],
  );
  for (const { tree } of sources) {
    const files = [];
    for (const [path, text] of keepOwn(texts, tree.repo)) {
      const old = await openTree(run, tree.repo).read(path);
      files.push({ path, content: (old && decodeFile(old)?.encode(text)) ?? Buffer.from(text) });
      claimFile(
        run,
        { repo: tree.repo, path },
        sites.find(({ repo }) => repo === tree.repo)?.owner ?? run.template.owner,
      );
    }
    if (files.length) await moveTo(run, await commitFiles(tree, files, makeStamp(run, 'Draft')));
  }
  for (const [one, site] of due) {
    const left = refusals.get(one) ?? one.beyond;
    const outcome = left ? 'open' : isMet(base, one) ? 'skipped' : 'changed';
    const reasons = { open: `${site.reason} ${left}`, skipped: 'already there', changed: `${one.name} ${one.claim}.` };
    amendSite(site, { draft: { outcome, reason: reasons[outcome] } });
  }
}

/** Asks the change what was asked of the base, and adds the answer to the verdict. */
async function confirm(annotation: Annotation, run: GoalRun, found: Discovery): Promise<Finding[]> {
  const { flow, wanted } = await ask(annotation, run, found);
  const change = await openFlowAt(run, run.change.commits, found.subject?.programs);
  const answers = wanted.flatMap((one) => {
    const site = run.sites.all.find(({ entry }) => entry === identify(one));
    const place = readEntry(change, one)?.entry.place ?? readEntry(flow, one)?.entry.place;
    const isAsked = !site || !(site.generated || isLeftOut(site));
    return place && one.claim && isAsked ? [{ ...one, site, place, isMet: isMet(change, one) }] : [];
  });
  const groups = new Map(answers.map(({ place, claim }) => [`${place.repo} ${claim}`, { repo: place.repo, claim }]));
  const evidence = [...groups.values()].map(({ repo, claim }): Evidence => {
    const own = answers.filter((each) => each.place.repo === repo && each.claim === claim);
    const met = own.filter((each) => each.isMet).length;
    const names = [...new Set(own.map(({ name }) => name))];
    const subject =
      names.length > 1 ? `Each of ${names.slice(0, 5).join(', ')}${names.length > 5 ? ' and more' : ''}` : names[0];
    const text = `${subject} ${claim}: this holds in ${met} of ${pluralize('entry', own.length, true)}.`;
    return { repo, kind: 'flow', outcome: met === own.length ? 'passed' : 'failed', text };
  });
  recordEvidence(run, { verdict: [...evidence, ...(run.evidence.verdict ?? [])] });
  // A place that is open already has said why.
  return answers
    .filter((each) => !each.isMet && each.site?.outcome !== 'open')
    .map(({ place, name, claim }) => ({
      rule: 'flow-not-annotated',
      repo: place.repo,
      path: place.path,
      line: change.findLine(place),
      message: `It was asked that ${name} ${claim}, and its entry does not show that.`,
    }));
}

export const annotateColumns = (annotation: Annotation): Goal & Pick<Annotation, 'want'> => ({
  want: annotation.want,
  async holdsAlready(run, found) {
    const { flow, wanted, isInFlow } = await ask(annotation, run, found);
    const isUnseen = annotation.followsCopies && found.sites.some(({ unread }) => unread);
    if (isUnseen || wanted.some((one) => one.beyond || !isMet(flow, one))) return false;
    return annotation.holdsOutside(run, found, isInFlow);
  },
  locate: (run, found) => locate(annotation, run, found),
  draft: (run, sites) => draft(annotation, run, sites),
  expect: expectOnlyAffected,
  findMissing: (run, found) => confirm(annotation, run, found),
});
