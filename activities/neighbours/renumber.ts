/** Gives fields, values and migrations other numbers, wherever the change has written them. */

import { whyLocked } from '../owners/send.js';
import { moveTo, openTree } from '../state/change.js';
import { noteNumber } from '../state/decisions.js';
import { makeStamp, openBase } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { followRename } from '../state/sites.js';
import { type Change, commitFiles } from '../store/commit.js';
import { type Diff, type FileDiff, listHunks, readDiff } from '../syntax/diff.js';
import { decodeFile } from '../syntax/encoding.js';
import { findName } from '../syntax/spellings.js';
import { escapeRegExp } from '../text/pattern.js';
import type { FoundClaim } from './claims.js';

export type Moves = [claim: FoundClaim, to: string][];

interface Replacement {
  start: number;
  end: number;
  text: string;
}

/** The lines on which Alembic has a revision's id. */
const LINKS = /^(?:(?:down_)?revision\b|depends_on\b|(?:""")?Revision ID:|Revises:).*/gm;

const replaceMatches = (text: string, pattern: RegExp, by: string, from = 0): Replacement[] =>
  Array.from(text.matchAll(pattern), ({ 0: found, index }) => ({
    start: from + index,
    end: from + index + found.length,
    text: by,
  }));

/** All at once, since one's new number may be another's old one. */
function replaceAll(text: string, replacements: Replacement[]): string {
  const distinct = new Map(replacements.map((each) => [each.start, each]));
  return [...distinct.values()]
    .sort((a, b) => b.start - a.start)
    .reduce((whole, { start, end, text: by }) => whole.slice(0, start) + by + whole.slice(end), text);
}

/** Matches the number where the rest of the migration's label follows it. */
function matchLabel({ number, label = '', isId }: FoundClaim): RegExp {
  const rest = escapeRegExp(label.slice(number.length));
  const end = /[_-]$/.test(label) ? '' : isId ? '(?![A-Za-z\\d])' : '(?![\\w-])';
  return new RegExp(`(?<!\\d)${escapeRegExp(number)}(?=${rest}${end})`, 'g');
}

/** An id, or the count before one, is too short to be looked for outside the series. */
const isLocal = ({ isId, label = '' }: FoundClaim) => isId || /[_-]$/.test(label);

function renumberMigration(claim: FoundClaim, to: string, { path, before }: FileDiff, text: string): Replacement[] {
  const { migration, number } = claim;
  if (claim.isId && !before && path.startsWith(migration?.folder ?? ''))
    return [...text.matchAll(LINKS)].flatMap((line) => replaceMatches(line[0], matchLabel(claim), to, line.index));
  if (isLocal(claim)) return [];
  const stamp = migration?.tool.findStamp?.(migration, { path, text });
  const isOwnStamp = stamp && BigInt(stamp.text.replaceAll('_', '')) === BigInt(number);
  return [...replaceMatches(text, matchLabel(claim), to), ...(isOwnStamp ? [{ ...stamp, text: stamp.spell(to) }] : [])];
}

function renumberMember(claim: FoundClaim, to: string, { path, before }: FileDiff, text: string): Replacement[] {
  const { member, kind, number } = claim;
  if (!member) return [];
  if (path === claim.path) return [{ ...member.numberSpan, text: to }];
  if (kind === 'field' || /\.(proto|thrift)$/.test(path)) return [];
  // An enum that a program has a copy of.
  const known = new Set(before?.text.split('\n'));
  return findName(text, member.name).flatMap(({ identifier: { start, end } }) => {
    const [line = ''] = text.slice(text.lastIndexOf('\n', start) + 1).split('\n', 1);
    const lead = new RegExp(`^["']?(?: +\\w+)? *[=:(|] *(?=${number}(?![\\w.]))`).exec(text.slice(end, end + 200))?.[0];
    const from = end + (lead?.length ?? 0);
    return lead && !known.has(line) ? { start: from, end: from + number.length, text: to } : [];
  });
}

function renumberPath({ path, before }: FileDiff, moves: Moves): string {
  const replacements = moves.flatMap(([claim, to]) => {
    const from = claim.migration?.folder.length ?? 0;
    if (before || !claim.migration || (isLocal(claim) && path !== claim.path)) return [];
    return isLocal(claim)
      ? replaceMatches(path.slice(from), matchLabel(claim), to, from).slice(0, 1)
      : replaceMatches(path, matchLabel(claim), to);
  });
  return replaceAll(path, replacements);
}

export function renumberFile(edit: FileDiff, text: string, moves: Moves) {
  const replacements = moves.flatMap(([claim, to]) =>
    (claim.migration ? renumberMigration : renumberMember)(claim, to, edit, text),
  );
  return { path: renumberPath(edit, moves), text: replaceAll(text, replacements) };
}

/** A specialist may have written the version where no tool's rule finds it, as in `PRAGMA user_version = 3`. */
export function isQuoted(claim: FoundClaim, { edits }: Diff): boolean {
  const bare = new RegExp(`(?<![\\w.])0*${escapeRegExp(claim.number.replace(/^0+/, ''))}(?![\\w.])`);
  return edits.some((edit) =>
    listHunks(edit).some(({ added }) => {
      const written = added.map(({ text }) => text).join('\n');
      const left = replaceAll(written, renumberMigration(claim, '', edit, written));
      return /version|revision|_history|schema_migration/i.test(left) && bare.test(left);
    }),
  );
}

export async function renumber(run: Run<'sites' | 'decisions' | 'change'>, all: Moves): Promise<void> {
  for (const repo of new Set(all.map(([claim]) => claim.repo))) {
    const moves = all.filter(([claim]) => claim.repo === repo);
    const tree = openTree(run, repo);
    const { edits } = await readDiff({ before: openBase(run, repo), after: tree });
    const [gone, written]: [Change[], Change[]] = [[], []];
    const renamed = new Map<string, string>();
    for (const edit of edits.filter(({ path, after }) => after && !whyLocked(run, { repo, path }))) {
      const file = decodeFile((await tree.read(edit.path)) as Buffer);
      if (!file) continue;
      const { path, text } = renumberFile(edit, file.text, moves);
      if (path === edit.path && text === file.text) continue;
      const content = file.encode(text) as Buffer;
      written.push({ path, content, mode: (await tree.entries()).get(edit.path)?.mode });
      if (path !== edit.path) renamed.set(edit.path, path);
    }
    for (const path of renamed.keys())
      if (!written.some((each) => each.path === path)) gone.push({ path, content: null });
    await moveTo(run, await commitFiles(tree, [...gone, ...written], makeStamp(run, 'Renumber')));
    followRename(run, repo, renamed);
    for (const [claim, to] of moves) if (claim.member) noteNumber(run, claim, claim.member.name, Number(to));
  }
}

/** Where a claim's file is once it has another number. */
export const predictPath = (claim: FoundClaim, to: string) =>
  renumberPath({ path: claim.path, status: 'added' }, claim.number === to ? [] : [[claim, to]]);
