import { BadInput } from '../../contracts/bad-input.js';
import { type FileRef, fileKey } from '../../contracts/site.js';
import { noteDrop, readBlocks, restoreOutputs } from '../corrections/drops.js';
import { isLike } from '../corrections/repeats.js';
import { moveTo, openTree } from '../state/change.js';
import { queueForJudging } from '../state/people.js';
import { makeStamp, openBase } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { commitFiles, commitFrom } from '../store/commit.js';
import { applyBlocks, type Block, findNearest } from '../text/blocks.js';
import { listSome, type Named } from './places.js';

type DropRun = Run<'sites' | 'change' | 'people'>;

/** The line is the branch's, as in the diff, or else that of a changed site, which the report counts in the base. */
function findBlock(run: DropRun, file: FileRef, blocks: Block[], { label, line = 0 }: Named): Block {
  const hasSite = run.sites.all.some(
    (site) => fileKey(site) === fileKey(file) && site.line === line && (site.outcome === 'changed' || site.generated),
  );
  const block =
    blocks.find(({ newLine, added }) => newLine <= line && line < newLine + added.length) ??
    (hasSite ? findNearest(blocks, line) : blocks.find(({ newLine, added }) => !added.length && newLine === line));
  if (block) return block;
  const lines = blocks.map(({ newLine, added }) =>
    added.length > 1 ? `${newLine}-${newLine + added.length - 1}` : newLine,
  );
  throw new BadInput(
    blocks.length
      ? `${label}: there is no edit at that line. On the branch, the file's edits are at ${listSome(lines)}.`
      : `${label}: the file is new, deleted or very large, so it can only be dropped whole. Leave the line out.`,
  );
}

const isPersonal = ({ removed, added }: Block, personal: string[]) =>
  (added.length ? added.map((line) => `+${line}`) : removed.map((line) => `-${line}`)).every((line) =>
    personal.includes(line),
  );

/** What is a person's in a block that is partly Fieldwork's, if it can stand without the rest. */
function findPersonalShare(base: Buffer, block: Block, personal: string[]): Block | 'entangled' | undefined {
  const theirs = { ...block, added: block.added.filter((line) => personal.includes(`+${line}`)) };
  if (!theirs.added.length || isPersonal(block, personal)) return undefined;
  const ours = { ...block, removed: [], added: block.added.filter((line) => !theirs.added.includes(line)) };
  const isApart = block.removed.every((line) => personal.includes(`-${line}`)) && !isLike(base, ours)(theirs);
  return isApart ? theirs : 'entangled';
}

/** All lines count in the file as the person read it, so a file's drops are made together. */
async function dropInFile(run: DropRun, file: FileRef, named: Named[]): Promise<void> {
  const { repo, path } = file;
  const [base, had] = [openBase(run, repo), openTree(run, repo)];
  const { old, blocks } = await readBlocks(base, had, path);
  const personal = run.change.personal?.[fileKey(file)] ?? [];
  const whole = named.find(({ line }) => line === undefined);
  const atLines = named.flatMap((each) => (each.line === undefined ? [] : findBlock(run, file, blocks, each)));
  const gone = blocks.filter((block) => atLines.includes(block) || (whole && !isPersonal(block, personal)));
  if (whole && blocks.length && !gone.length)
    throw new BadInput(`${whole.label}: the edits to ${fileKey(file)} are a person's. To drop one, give its line.`);
  const kept = blocks.flatMap((block) => {
    if (!gone.includes(block)) return block;
    const theirs = findPersonalShare(old, block, personal);
    if (theirs !== 'entangled') return theirs ?? [];
    if (atLines.includes(block)) return [];
    throw new BadInput(
      `${whole?.label}: at ${fileKey(file)}:${block.newLine}, a person's commit builds on the edit. Name that line to drop both, or edit the branch.`,
    );
  });
  const stamp = makeStamp(run, 'Drop');
  const isWhole = whole !== undefined && !kept.length;
  const content = applyBlocks(old, kept);
  await moveTo(
    run,
    await (isWhole ? commitFrom(had, base, stamp, [path]) : commitFiles(had, [{ path, content }], stamp)),
  );
  await noteDrop(run, { base, had, path, chosen: isWhole ? undefined : gone.map(({ oldLine }) => oldLine) });
}

/** Takes edits out of the change. A whole file keeps what a person has committed to it. */
export async function dropEdits(run: DropRun, named: Named[]): Promise<void> {
  const from = run.change.commits;
  const files = new Map(named.flatMap((each) => each.files).map((file) => [fileKey(file), file]));
  for (const [key, file] of files) {
    const own = named.filter((each) => each.files.some((other) => fileKey(other) === key));
    await dropInFile(run, file, own);
  }
  for (const repo of new Set([...files.values()].map((file) => file.repo))) await restoreOutputs(run, repo, from);
  if (files.size) queueForJudging(run, { from, to: run.change.commits, isByHand: false });
}
