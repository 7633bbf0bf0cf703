import { posix } from 'node:path';
import { git } from '../store/git.js';
import type { Tree } from '../store/tree.js';

const LINK = '120000';

/** Links may form a circle. */
const LONGEST_CHAIN = 4;

/** Where each symbolic link of a tree leads, from the tree's root. */
async function listLinks(tree: Tree): Promise<{ path: string; target: string }[]> {
  const links = [...(await tree.entries())].filter(([, { mode }]) => mode === LINK);
  if (!links.length) return [];
  const input = links.map(([, { id }]) => `${id}\n`).join('');
  const targets = (await git(tree.dir, ['cat-file', '--batch=%(objectname)'], { input })).split(/^[0-9a-f]{40,}\n/m);
  return links.map(([path], index) => ({
    path,
    target: posix.join(posix.dirname(path), targets[index + 1]?.trimEnd() ?? '').replace(/\/$/, ''),
  }));
}

/** A file's own path, and those by which links lead to it: a command may execute it under any of them. */
export async function listAliases(tree: Tree, path: string): Promise<string[]> {
  const links = await listLinks(tree);
  const aliases = [path];
  let latest = [path];
  for (let step = 0; step < LONGEST_CHAIN; step++) {
    latest = latest.flatMap((each) =>
      links.flatMap((link) =>
        `${each}/`.startsWith(`${link.target}/`) ? link.path + each.slice(link.target.length) : [],
      ),
    );
    aliases.push(...latest);
  }
  return aliases;
}
