/** What Fieldwork's open branches in a repository have taken, and what the base has since the run began. */

import { randomUUID } from 'node:crypto';
import { findRoot } from '../migrations/index.js';
import type { Claim } from '../state/numbering.js';
import { getRepo, openBase, openCommit, openRepository, type PinnedRun } from '../state/pinned.js';
import { git } from '../store/git.js';
import { RUN_TRAILER } from '../store/own-commits.js';
import { listBranches, type Repository } from '../store/repository.js';
import { type FoundClaim, listClaims, toClaim } from './claims.js';

/** A run that is at work, a branch that one has published, or with no run, the base. */
export interface Holder {
  runId?: string;
  branch?: string;
  claims: Claim[];
}

/** Any name that a house rule can give, with a part's or a sibling's ending. */
function matchBranches(patterns: string[]): RegExp {
  const sources = patterns.map((pattern) => pattern.replaceAll('.', '\\.').replace(/(\{\w+\})+/g, '.*'));
  return new RegExp(`^(${['fieldwork/', ...sources].join('|')})`);
}

/** In one transfer, however many there are. */
async function fetchTips({ dir, source, isLocal }: Repository, tips: [string, string][], keptBy: string) {
  if (isLocal) return;
  const input = tips.map(([, tip]) => `${tip}\n`).join('');
  const known = await git(dir, ['cat-file', '--batch-check'], { input });
  const refspecs = tips
    .filter(([, tip]) => known.includes(`${tip} missing`))
    .map(([branch]) => `refs/heads/${branch}:refs/runs/${keptBy}/${randomUUID()}\n`);
  const flags = ['--no-tags', '--no-write-fetch-head', '--update-shallow', '--stdin'];
  if (refspecs.length) await git(dir, ['fetch', ...flags, source], { input: refspecs.join('') });
}

/** The commits that the tips have and the base lacks, each with its first parent and the run that made it. */
async function readUnmerged(dir: string, tips: string[], base: string) {
  const format = `--format=%H %P%x09%(trailers:key=${RUN_TRAILER},valueonly,separator=%x20)`;
  const log = await git(dir, ['log', '--ignore-missing', format, '--stdin'], {
    input: `${[...tips, `^${base}`].join('\n')}\n`,
  });
  const rows = log.matchAll(/^(\w+) (\w*).*\t(\S*)/gm);
  return new Map(Array.from(rows, ([, commit = '', parent = '', runId]) => [commit, { parent, runId }]));
}

/** Those of the tips that have some other text than the base, at any of the paths. */
async function findDiffering(dir: string, tips: string[], base: string, paths: string[]): Promise<Set<string>> {
  const pathspecs = paths.includes('') ? [] : paths.map((path) => `:(literal)${path}`);
  const listing = await git(dir, ['diff-tree', '--stdin', '-r', '-s', '--diff-filter=AM', '--', ...pathspecs], {
    input: tips.map((tip) => `${tip} ${base}\n`).join(''),
  });
  return new Set(listing.split('\n'));
}

/** Flyway's migrations in Java lie in another folder than their series' root, and so only a shared start is sure. */
const findScope = ({ migration, path }: FoundClaim) =>
  migration ? findRoot(migration).replace(/(?<=(^|\/)src\/\w+\/)resources\/.*/, '') : path;

/** The holders of numbers in the messages, enums and series of `own`. What the run's base has already, none holds. */
export async function listBranchHolders(run: PinnedRun, origin: string, own: FoundClaim[]): Promise<Holder[]> {
  const repo = own[0]?.repo ?? '';
  const [source, before, settings] = [openRepository(run, repo), openBase(run, repo), getRepo(run, repo)];
  const { tips, tracked, defaultBranch } = await listBranches(source);
  const baseBranch = settings.base ?? defaultBranch;
  const isFieldwork = matchBranches(Object.values(settings.branch ?? {}));
  const branches = [...new Map([...tracked, ...tips])].filter(
    ([branch, tip]) => tip !== before.commit && (branch === baseBranch || isFieldwork.test(branch)),
  );
  if (!branches.length) return [];
  await fetchTips(source, branches, run.ref.id);
  const unmerged = await readUnmerged(source.dir, [...new Map(branches).values()], before.commit);
  function findRun(tip: string): string | undefined {
    let commit = unmerged.get(tip);
    while (commit && !commit.runId) commit = unmerged.get(commit.parent);
    return commit?.runId;
  }
  const open = branches
    .map(([branch, tip]) => ({ branch, tip, runId: branch === baseBranch ? undefined : findRun(tip) }))
    .filter(({ branch, tip, runId }) => runId || (branch === baseBranch && unmerged.has(tip)));
  if (!open.length) return [];
  const scopes = [...new Set(own.map(findScope))];
  const differing = await findDiffering(
    source.dir,
    open.map(({ tip }) => tip),
    before.commit,
    scopes,
  );
  const isInScope = (path: string) => scopes.some((scope) => path.startsWith(scope));
  const holders: Holder[] = [];
  for (const { branch, tip, runId } of open.filter((each) => differing.has(each.tip))) {
    const claims = await listClaims({ before, after: openCommit(run, repo, tip) }, origin, isInScope);
    // A version that the base has passed is in nobody's way.
    const standing = claims.filter(({ kind, number, isFree }) => kind !== 'version' || !number || isFree(number));
    holders.push({ runId, branch, claims: standing.map(toClaim) });
  }
  return holders;
}
