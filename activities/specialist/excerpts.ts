import { diffArrays } from 'diff';
import { fileKey } from '../../contracts/site.js';
import { openTree } from '../state/change.js';
import { openBase, openCommit } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { isCandidate, isPending, type TrackedSite } from '../state/sites.js';
import { decodeLines, fenced, numbered } from '../text/listing.js';
import { anchorLines } from './anchors.js';

/** What a specialist is shown of its files, in characters. It is sent again on every turn. */
const BUDGET = 14_000;

/** From generous to sparing: the lines of a file that is shown whole, and the lines around each site in a longer one. */
const VIEWS = [
  { whole: 150, around: 20 },
  { whole: 80, around: 10 },
  { whole: 40, around: 5 },
  { whole: 0, around: 3 },
];

const GLANCE = 6;

/** A file is like another that has this share of its lines. Then these few around each site are enough. */
const ALIKE = 0.8;
const AROUND_IN_LIKENESS = 3;
const SHORTEST_LIKENESS = 20;

/** Prose, fixtures and property files repeat one pattern, so less of them tells as much; so does a mere use. */
const isRepetitive = ({ role, draft }: TrackedSite) =>
  role === 'describes' || role === 'tests' || draft?.outcome === 'skipped';

type Size = (typeof VIEWS)[number];

interface View {
  key: string;
  lines: string[];
  /** The numbers of the lines that this run has added. */
  added: Set<number>;
  sites: { site: TrackedSite; line: number }[];
  /** Lines that are worth a glance: the file's settings, and its other uses of the precedent. */
  glances: number[];
}

/** How many lines at the top are a comment that states a licence. */
function countLicenceLines(lines: string[]): number {
  const [comment = ''] = /^\s*(\/\*.*?\*\/|((#|\/\/|--)[^\n]*\n)+)/s.exec(lines.slice(0, 60).join('\n')) ?? [];
  return /licen[cs]e|copyright/i.test(comment) ? comment.trimEnd().split('\n').length : 0;
}

/** For each line of `before`, its number in `after`; and the lines that are new there. */
function compare(before: string[], after: string[]) {
  const moved: number[] = [];
  const added = new Set<number>();
  let next = 1;
  for (const part of diffArrays(before, after)) {
    for (let count = 0; count < part.count; count++) {
      if (part.added) added.add(next);
      else moved.push(next);
      if (!part.removed) next++;
    }
  }
  return { moved, added };
}

async function buildView(run: Run<'sites' | 'change'>, sites: TrackedSite[]): Promise<View> {
  const [{ repo, path }] = sites as [TrackedSite];
  const readLines = async (commit: string) => decodeLines(await openCommit(run, repo, commit).read(path));
  const lines = await readLines(openTree(run, repo).commit);
  const base = openBase(run, repo).commit;
  const since = new Map<string, ReturnType<typeof compare>>();
  for (const commit of new Set([base, ...sites.map(({ at }) => at)]))
    since.set(commit, compare(await readLines(commit), lines));
  const others = run.sites.all.filter(
    (site) => site.rank !== 'edit' && site.name && fileKey(site) === fileKey({ repo, path }),
  );
  const licence = countLicenceLines(lines);
  const head = lines.findIndex((line, index) => index >= licence && /^\s*[\w{]/.test(line)) + 1;
  return {
    glances: [head + GLANCE, ...others.map(({ line }) => since.get(base)?.moved[line - 1] ?? line)],
    key: fileKey({ repo, path }),
    lines,
    added: since.get(base)?.added ?? new Set(),
    sites: sites.map((site) => ({ site, line: since.get(site.at)?.moved[site.line - 1] ?? site.line })),
  };
}

/** The numbers of the lines that are worth showing. */
function chosenLines({ key, lines, added, sites, glances }: View, { whole, around }: Size): number[] {
  if (sites.every(({ site }) => site.draft?.outcome === 'skipped')) return sites.map(({ line }) => line);
  const share = sites.every(({ site }) => isRepetitive(site)) ? 0.4 : 1;
  const isModel = sites.some(({ site }) => site.newFile);
  const centres = [...sites.map(({ line }) => line), ...added];
  const isShown = (number: number) =>
    lines.length <= whole * (isModel ? 2 : share) ||
    centres.some((centre) => Math.abs(centre - number) <= around * share) ||
    (share === 1 && glances.some((centre) => Math.abs(centre - number) <= Math.min(around, GLANCE)));
  const licence = countLicenceLines(lines);
  const numbers = lines.map((_, index) => index + 1).filter((number) => number > licence && isShown(number));
  return /\.ya?ml$/.test(key) ? [...anchorLines(lines, numbers)] : numbers;
}

function listing({ lines, added }: View, numbers: number[]): string {
  if (!lines.length) return '(There is no such file, or it is empty.)';
  const shown = new Set(numbers);
  const rows = lines.flatMap((line, index) => {
    if (shown.has(index + 1)) return numbered(index + 1, line, added.has(index + 1) ? '+' : '|');
    return index === 0 || shown.has(index) ? '…' : [];
  });
  return fenced(rows.join('\n'));
}

/** Each file's excerpt. Of one that is much like an earlier one, only the sites and the lines that differ. */
function writeExcerpts(views: View[], size: Size): string[] {
  const originals: { key: string; texts: Set<string | undefined> }[] = [];
  return views.map((view) => {
    const { key, lines, added, sites } = view;
    const numbers = chosenLines(view, size);
    const shared = (texts: Set<string | undefined>) => numbers.filter((number) => texts.has(lines[number - 1])).length;
    const like =
      numbers.length >= SHORTEST_LIKENESS && originals.find(({ texts }) => shared(texts) >= numbers.length * ALIKE);
    if (!like) {
      originals.push({ key, texts: new Set(numbers.map((number) => lines[number - 1])) });
      return listing(view, numbers);
    }
    const centres = [...sites.map(({ line }) => line), ...added];
    const telling = numbers.filter(
      (number) =>
        !like.texts.has(lines[number - 1]) || centres.some((centre) => Math.abs(centre - number) <= AROUND_IN_LIKENESS),
    );
    return `Much like ${like.key}, so lines shown there are left out.\n${listing(view, telling)}`;
  });
}

/** Only a site that is still to do has its id shown, since an id asks for an account. */
function describe({ site, line }: View['sites'][number], owner: string): string {
  if (site.owner !== owner || !isPending(site)) return `- Line ${line}: ${site.reason}`;
  const from = site.origin === 'search' ? '' : `From ${site.raisedBy}: `;
  const rule = site.newFile ? ' This file is the model: the change belongs in a new file.' : '';
  if (isCandidate(site)) return `- Site ${site.id}, line ${line}: A candidate. ${site.reason}${rule}`;
  const { outcome, reason } = site.draft ?? {};
  const drafted = outcome
    ? ` Draft: ${outcome}.${outcome === 'changed' || reason === site.reason ? '' : ` ${reason}`}`
    : '';
  return `- Site ${site.id}, line ${line}: ${from}${site.reason}${rule}${drafted}`;
}

/** Each file with its sites and the lines around them. `shown` lists the files whose lines fitted. */
export async function excerpts(
  run: Run<'sites' | 'change'>,
  owner: string,
  sites: TrackedSite[],
): Promise<{ text: string; shown: string[] }> {
  const views: View[] = [];
  for (const key of new Set(sites.map(fileKey)))
    views.push(
      await buildView(
        run,
        sites.filter((site) => fileKey(site) === key),
      ),
    );
  let bodies: string[] = [];
  for (const size of VIEWS) {
    bodies = writeExcerpts(views, size);
    if (bodies.join('').length <= BUDGET) break;
  }
  let left = BUDGET;
  const shown: string[] = [];
  const parts = views.map((view, index) => {
    const body = bodies[index] ?? '';
    const fits = body.length <= left;
    if (fits) {
      left -= body.length;
      shown.push(view.key);
    }
    return [
      `## ${view.key} (${view.lines.length} lines)`,
      ...view.sites.map((site) => describe(site, owner)),
      fits ? body : '(Not shown: read it.)',
    ].join('\n');
  });
  return { text: parts.join('\n\n'), shown };
}
