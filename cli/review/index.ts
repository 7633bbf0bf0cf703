/** The comparison of `review-branch`, made in this process. It changes nothing, so it needs no run to make it durable. */
import { existsSync } from 'node:fs';
import { appendFile, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { keepAnswer } from '../../activities/reports/branch/comment.js';
import { compareBranch } from '../../activities/reports/branch/compare.js';
import { formatRow, listSections, writeComment } from '../../activities/reports/branch/wording.js';
import { git } from '../../activities/store/git.js';
import { BadInput } from '../../contracts/bad-input.js';
import type { Comparison } from '../../contracts/comparison.js';
import { FORGE_KINDS, type ForgeKind } from '../../contracts/workspace.js';
import { DEFAULT_WORKSPACE, type Options, openNamedWorkspace } from '../invocation/options.js';
import { print, printJson, say } from '../terminal/print.js';
import { type Checkout, findCheckout, openSides, type Reviewed } from './sides.js';

interface ReviewOptions extends Options {
  base?: string;
  comment?: string | true;
  forge?: ForgeKind;
  summary?: string;
  allowUnseen?: boolean;
}

const COLOURS = { passed: 'green', unknown: 'yellow', breaks: 'red' } as const;

function refuseBadFlags({ base, comment, forge }: ReviewOptions): void {
  if (base !== undefined && !/^[^-\s:+][^\s:*]*$/.test(base))
    throw new BadInput(`--base: "${base}" is not the name of a branch.`);
  if (typeof comment === 'string' && !/^[1-9]\d{0,9}$/.test(comment))
    throw new BadInput(`--comment: "${comment}" is not the number of a pull request. A branch goes before the flag.`);
  if (forge !== undefined && !FORGE_KINDS.includes(forge))
    throw new BadInput(`--forge: there is no forge "${forge}". Use one of: ${FORGE_KINDS.join(', ')}.`);
}

function printComparison(comparison: Comparison): void {
  print(comparison.summary, ['bold', COLOURS[comparison.outcome]]);
  for (const { title, rows } of listSections(comparison)) {
    print(`\n${title}`, 'bold');
    for (const row of rows) print(`  ${formatRow(row)}`);
  }
}

/** A number is that of the checkout's pull request. In other repositories, the branch's is looked for. */
async function comment(
  reviewed: Reviewed[],
  markdown: string,
  branch: string,
  options: ReviewOptions,
  checkout?: Checkout,
) {
  const hasCheckout = reviewed.some(({ isCheckout }) => isCheckout);
  const changed = reviewed.filter(({ before, after }) => before.tree.commit !== after.tree.commit);
  for (const each of reviewed) {
    const { repo, isCheckout } = each;
    const isNumbered = options.comment !== true && (hasCheckout ? isCheckout : each === changed[0]);
    if (!isNumbered && !changed.includes(each)) continue;
    const forge = repo.forge ?? (options.forge && { kind: options.forge });
    const url = (isCheckout && checkout?.origin) || repo.url;
    const pull = isNumbered ? Number(options.comment) : branch;
    if (!forge) say(`No comment was written in ${repo.name}: say which forge it is on, with --forge.`, 'yellow');
    else if (!pull)
      say("No comment was written: the checkout is on no branch. Give --comment the pull request's number.", 'yellow');
    else {
      const refusal = await keepAnswer({ ...repo, url, forge }, process.env, pull, markdown);
      say(refusal ?? `The comment in ${repo.name} is up to date.`, refusal ? 'yellow' : undefined);
    }
  }
}

export default async function review(branch: string | undefined, options: ReviewOptions): Promise<number> {
  refuseBadFlags(options);
  const live = options.workspace || existsSync(DEFAULT_WORKSPACE) ? await openNamedWorkspace(options) : undefined;
  const checkout = await findCheckout();
  const scratch = await mkdtemp(join(tmpdir(), 'fieldwork-review-'));
  try {
    const reviewed = await openSides({ live, checkout, branch, base: options.base, scratch });
    const comparison = await compareBranch(reviewed);
    if (options.json) printJson(comparison);
    else printComparison(comparison);
    const status = ['status', '--porcelain', '--untracked-files=no'];
    if (!branch && checkout && (await git(checkout.folder, status, { env: { GIT_OPTIONAL_LOCKS: '0' } })))
      say('Only commits are compared, and this checkout has edits that are not committed.', 'yellow');
    const markdown = writeComment(comparison);
    if (options.comment) await comment(reviewed, markdown, branch ?? checkout?.branch ?? '', options, checkout);
    if (options.summary) {
      await appendFile(options.summary, `${markdown}\n`).catch(({ message }) => {
        throw new BadInput(`--summary: the file cannot be written (${message}).`);
      });
    }
    return Number(comparison.outcome === 'breaks' || (comparison.outcome === 'unknown' && !options.allowUnseen));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
