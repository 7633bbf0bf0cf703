import type { Tree } from './tree.js';

const SUBMODULE = '160000';
const NAMED = 3;

const some = (names: string[]) => `${names.slice(0, NAMED).join(', ')}${names.length > NAMED ? ' and more' : ''}`;

/** A warning for each kind of content that a commit only points to, so that a missed site or failed check has a cause. */
export async function findUnseen(tree: Tree): Promise<string[]> {
  const entries = [...(await tree.entries())];
  const submodules = entries.flatMap(([path, { mode }]) => (mode === SUBMODULE ? path : []));
  const attributes = await tree.readAll(entries.flatMap(([path]) => (/(^|\/)\.gitattributes$/.test(path) ? path : [])));
  const inLfs = [...attributes.values()].flatMap((text) => `${text}`.match(/^[^\s#]\S*(?=\s.*\bfilter=lfs\b)/gm) ?? []);
  const warnings: string[] = [];
  if (submodules.length) {
    warnings.push(
      `In ${tree.repo}, submodules (${some(submodules)}) are not searched, and commands find them empty. ` +
        'List one in "repos" if the change reaches it.',
    );
  }
  if (inLfs.length) {
    warnings.push(
      `In ${tree.repo}, Git LFS files (${some(inLfs)}) are not searched, and commands find their pointers.`,
    );
  }
  return warnings;
}
