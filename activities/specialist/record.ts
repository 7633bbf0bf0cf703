/** What has happened in a run so far, for a specialist who comes to it. */

import { checkKey } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import { findGenerator } from '../owners/choose.js';
import { listLiveSteps } from '../result/rollout.js';
import { listChangedFiles, listChanges } from '../state/change.js';
import type { Commits } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { isPending, type TrackedSite } from '../state/sites.js';
import { diffText } from '../store/tree.js';
import { clip } from '../text/clip.js';
import { cutAround, fenced, listed } from '../text/listing.js';

/** The diff, less generated files and those that are shown anyway. One who only reads gets more of each file. */
export async function writeDiff(
  run: Run<'change'>,
  from: Commits,
  shown: string[],
  isEditor: boolean,
): Promise<string> {
  const files = (await listChangedFiles(run, run.change.commits, from)).filter(
    (file) => !shown.includes(fileKey(file)),
  );
  const generated = files.filter((file) => findGenerator(run, file));
  const diffs = await Promise.all(
    listChanges(run, run.change.commits, from).map(({ before, after }) => {
      const paths = files
        .filter((file) => file.repo === after.repo && !generated.includes(file))
        .map(({ path }) => path);
      return paths.length ? diffText(before, after, paths, isEditor ? 2 : 4) : '';
    }),
  );
  const diff = diffs
    .filter(Boolean)
    .join('\n')
    .replace(/^(diff --git|index|new file mode|deleted file mode) .*\n|^--- .*\n(?=\+\+\+ (?!\/dev))/gm, '');
  return [
    diff && fenced(clip(shortenLongLines(diff), isEditor ? 8000 : 60_000, 'Read the files for the rest.')),
    generated.length && `Generated again:\n${listed(generated.map(fileKey), 10)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

const LONGEST_LINE = 300;

/** A long line, as in a golden file, is cut around where it departs from the line that it replaces. */
function shortenLongLines(diff: string): string {
  const removed: string[] = [];
  const lines = diff.split('\n').flatMap((line) => {
    if (/^[ @]/.test(line)) removed.length = 0;
    if (line.length <= LONGEST_LINE) return line;
    if (line.startsWith('-')) removed.push(line);
    const old = line.startsWith('+') ? (removed.shift() ?? '') : '';
    let same = 1;
    while (same < old.length && line[same] === old[same]) same++;
    return line[0] + cutAround(line.slice(1), same - 1, old ? LONGEST_LINE : LONGEST_LINE / 3);
  });
  return lines.join('\n');
}

/** The sites that were left alone, each reason once, with what their owners said of their work. */
export function describeAccounts(run: Run<'sites' | 'specialists'>): string {
  const left = run.sites.all.filter(
    (site) =>
      (site.rank === 'edit' || site.owner) && site.origin !== 'task' && !isPending(site) && site.outcome !== 'changed',
  );
  const why = ({ outcome, verdict }: TrackedSite) => `${outcome}: ${verdict}`;
  const listFiles = (reason: string) =>
    [...new Set(left.filter((site) => why(site) === reason).map(fileKey))].join(', ');
  const lines = [
    ...Object.entries(run.specialists.contexts).flatMap(([owner, { summary }]) =>
      Object.values(run.sites.owners).includes(owner) ? `${owner}: ${summary}` : [],
    ),
    ...[...new Set(left.map(why))].map((reason) => `${reason} (${clip(listFiles(reason), 700)})`),
  ];
  return listed(lines, 60);
}

export function describeEvidence({ evidence }: Run<'evidence'>): string {
  const lines = [
    ...(evidence.verdict ?? []).map(
      ({ repo, outcome, text }) => `The flow's verdict on ${repo}, ${outcome}: ${clip(text, 400)}`,
    ),
    ...evidence.checks.map(
      (check) => `${checkKey(check)} ${check.outcome}${check.alreadyFailing ? ', as on the base' : ''}`,
    ),
    ...(evidence.proof ? [`The proof ${evidence.proof.outcome}`] : []),
    ...evidence.warnings.map((warning) => clip(warning, 300)),
  ];
  return listed(lines, 40);
}

/** Numbered, so that the review can correct a step. */
export const describeRollout = (run: Run<'change' | 'evidence' | 'specialists'>) =>
  listLiveSteps(run)
    .map(
      ({ text, command, phase }, index) =>
        `${index + 1}. (${phase}) ${clip(text, 400)}${command ? ` Command: ${clip(command, 400)}` : ''}`,
    )
    .join('\n');
