import type { Discovery } from '../../contracts/site.js';
import { memberOf } from '../discovery/members.js';
import { baseOf, type Run } from '../run/open-run.js';
import { git } from '../store/git.js';
import { indentOf, linesOf } from './text.js';

type PastChange = Discovery['history'][number];

const namesIn = (lines: string[]) => lines.flatMap((line) => memberOf(line)?.name ?? []);

/** The lines of the block that holds a line, less those nested deeper. */
function siblingsOf(lines: string[], at: number): string[] {
  const depth = indentOf(lines[at] ?? '');
  const isOutside = (line: string) => line.trim() !== '' && indentOf(line) < depth;
  const start = lines.findLastIndex((line, index) => index < at && isOutside(line)) + 1;
  const end = lines.findIndex((line, index) => index > at && isOutside(line));
  return lines.slice(start, end < 0 ? undefined : end).filter((line) => indentOf(line) === depth);
}

/** The fields that a commit added beside the precedent's declarations. Nothing, if it touched none of their files. */
async function addedBy(run: Run, { repo, commit, paths }: PastChange): Promise<string[] | undefined> {
  const tree = baseOf(run, repo);
  const declarations = run.state.sites.filter(
    (site) =>
      site.repo === repo && site.rank === 'edit' && site.role === 'declares' && site.name && paths.includes(site.path),
  );
  let added: string[] | undefined;
  for (const { path, line } of declarations) {
    const fields = namesIn(siblingsOf(linesOf(await tree.read(path)), line - 1));
    if (!fields.length) continue;
    const patch = await git(tree.dir, ['diff-tree', '-p', '-U0', '--no-commit-id', commit, '--', `:(literal)${path}`]);
    const marked = (sign: string) =>
      namesIn(patch.split('\n').flatMap((each) => (each[0] === sign ? each.slice(1) : [])));
    const removed = marked('-');
    added = [...(added ?? []), ...marked('+').filter((name) => fields.includes(name) && !removed.includes(name))];
  }
  return added && [...new Set(added)];
}

/**
 * Discovery finds the commits that added a member anywhere in the entity's files. Those that gave it to another entity
 * there, or to a function, would teach a specialist the wrong route.
 */
export async function trueAdditions(run: Run, history: PastChange[]): Promise<(PastChange & { added: string[] })[]> {
  const judged = await Promise.all(history.map(async (change) => ({ change, added: await addedBy(run, change) })));
  return judged.flatMap(({ change, added }) => (added?.length === 0 ? [] : { ...change, added: added ?? [] }));
}
