/** Reads the places that a person names: `REPO/PATH`, a path that only one repository has, a folder, or `PATH:LINE`. */

import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import { type FileRef, fileKey } from '../../contracts/site.js';

export interface Named {
  /** The flag and its value, for messages. */
  label: string;
  files: FileRef[];
  line?: number;
}

const LISTED = 10;

export const listSome = (items: (string | number)[]) => {
  const distinct = [...new Set(items)];
  return `${distinct.slice(0, LISTED).join(', ')}${distinct.length > LISTED ? ` and ${distinct.length - LISTED} more` : ''}`;
};

/** `known` are the files that the flag can apply to, and `having` is what those have, such as "an open site". */
export function readPlace(flag: string, written: string, known: FileRef[], having: string): Named {
  const label = `${flag} ${written}`;
  const all = [...new Map(known.map(({ repo, path }) => [fileKey({ repo, path }), { repo, path }])).values()];
  const isWhole = all.some((file) => fileKey(file) === written || file.path === written);
  const [, typed = '', line] = (!isWhole && /^(.*):(\d+)$/s.exec(written)) || ['', written];
  const name = typed.replace(/^\.\//, '').replace(/\/$/, '');
  const holds = (path: string) => path === name || (!line && path.startsWith(`${name}/`));
  const byKey = all.filter((file) => holds(fileKey(file)));
  const files = byKey.length ? byKey : all.filter(({ path }) => holds(path));
  const repos = [...new Set(files.map(({ repo }) => repo))];
  if (repos.length > 1)
    throw new BadInput(
      `${label}: several repositories have it. Write ${repos.map((repo) => `${repo}/${name}`).join(' or ')}.`,
    );
  if (files.length) return { label, files, line: line === undefined ? undefined : Number(line) };
  const keys = all.map(fileKey);
  const namesake = keys.find((key) => key.endsWith(`/${name}`));
  const advice = namesake
    ? ` Did you mean "${namesake}"?`
    : didYouMean(name, [...keys, ...all.map(({ path }) => path)]);
  const others = keys.length ? ` These have: ${listSome(keys)}.` : ' No file of this run has.';
  throw new BadInput(`${label}: no file of that name has ${having}.${advice}${others}`);
}
