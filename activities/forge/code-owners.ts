import { runInNewContext } from 'node:vm';
import type { ForgeKind } from '../../contracts/workspace.js';
import type { Tree } from '../store/tree.js';
import { FORGES } from './forges/index.js';

/** A pattern can backtrack for ever, and no reviewer is worth a stalled worker. */
const MATCHING_MS = 3000;
/** Twice the longest path. The matcher refuses a pattern that is much longer. */
const LONGEST_LINE = 8192;

/** The users and teams that own any of the paths, without their `@`. An email address or a role cannot be asked. */
export async function findReviewers(tree: Tree, paths: string[], kind: ForgeKind): Promise<string[]> {
  const { codeOwnersPaths, parseCodeOwners } = FORGES[kind];
  const files = await tree.readAll(codeOwnersPaths);
  const file = codeOwnersPaths.map((path) => files.get(path)).find(Boolean);
  if (!file) return [];
  const lines = new TextDecoder()
    .decode(file)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line.length <= LONGEST_LINE);
  const owners = matchWithinTime(() => paths.flatMap(parseCodeOwners(lines)));
  const names = owners.filter((owner) => /^@\w[\w./-]*$/.test(owner)).map((owner) => owner.slice(1));
  return [...new Map(names.map((name) => [name.toLowerCase(), name])).values()];
}

function matchWithinTime(match: () => string[]): string[] {
  try {
    return runInNewContext('match()', { match }, { timeout: MATCHING_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return [];
    throw error;
  }
}
