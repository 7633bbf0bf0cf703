/** How a repository makes a change like this one: what its last such commits touched, and what its guide says. */

import { posix } from 'node:path';
import { type Discovery, type FileRef, fileKey } from '../../contracts/site.js';
import { findChangelog } from '../ship/changelog.js';
import { openTree } from '../state/change.js';
import { getRepo, openBase, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { readDiscovery } from '../state/sites.js';
import { type FileCategory, guessCategory } from '../syntax/categories.js';
import { clip } from '../text/clip.js';
import { cutAround, decodeLines, fenced, listed, numbered, section } from '../text/listing.js';

const COMMITS = 2;
const CHANGELOG =
  /(^|\/)(change(log|s)|news|history|release[-_]?notes)(\.(md|rst|txt))?$|(^|\/)(\.changeset|changes|changelog\.d|newsfragments)\//i;
const CHANGELOG_LINES = 8;

const KINDS: Partial<Record<FileCategory, string>> = {
  test: 'tests and fixtures',
  docs: 'docs',
  migration: 'migrations',
  generated: 'generated',
};

const classify = (path: string) => (CHANGELOG.test(path) ? 'changelog' : (KINDS[guessCategory(path)] ?? 'code'));

function describeCommit({ repo, commit, subject, paths, added = [] }: Discovery['history'][number]): string {
  const kinds = [...new Set(paths.map(classify))].map(
    (kind) => `\n  - ${kind}: ${clip(paths.filter((path) => classify(path) === kind).join(', '), 500)}`,
  );
  const adding = added.length ? `, adding ${clip(added.join(', '), 100)}` : '';
  return `${repo} ${commit.slice(0, 10)} ${JSON.stringify(clip(subject, 100))}${adding}:${kinds.join('')}`;
}

/** The top of the changelog that those commits kept or else of the repository's own, which may be newer than they are. */
async function quoteChangelog(run: Run<'change'>, repo: string, commits: Discovery['history']): Promise<string> {
  if (findChangelog(run, getRepo(run, repo))) return '';
  const tree = openBase(run, repo);
  const kept = commits.filter((each) => each.repo === repo).flatMap(({ paths }) => paths);
  const atTop = (await tree.paths()).filter((path) => !path.includes('/'));
  const path = [...kept, ...atTop].find((each) => CHANGELOG.test(posix.basename(each)));
  const lines = decodeLines(path ? await tree.read(path) : undefined).slice(0, CHANGELOG_LINES);
  const top = lines.map((line, index) => numbered(index + 1, cutAround(line, 0, 160)));
  return top.length ? `The top of ${repo}/${path}:\n${fenced(top.join('\n'))}` : '';
}

export async function describeHabits(run: Run<'sites' | 'change'>, repos: string[]): Promise<string> {
  const { history } = await readDiscovery(run);
  const commits = repos.flatMap((repo) => history.filter((each) => each.repo === repo).slice(0, COMMITS));
  const parts = [
    listed(commits.map(describeCommit), commits.length),

    ...(await Promise.all(repos.map((repo) => quoteChangelog(run, repo, commits)))),
  ];
  return parts.filter(Boolean).join('\n');
}

const GUIDES = [/^AGENTS\.md$/i, /^CLAUDE\.md$/i, /^(\.github\/|docs\/)?CONTRIBUTING(\.md|\.rst)?$/i];

const ON_TOPIC = /\b(column|field|schema|migration|proto(buf)?|generated?|event|naming|style|changelog)s?\b/gi;

const GUIDE_CHARACTERS = 2000;

/** The parts of the repository's guide that bear most on a change to its data. */
export async function readGuide(run: PinnedRun, repo: string): Promise<string> {
  const tree = openBase(run, repo);
  const paths = await tree.paths();
  const path = GUIDES.flatMap((name) => paths.find((each) => name.test(each)) ?? [])[0];
  const text = (path && (await tree.read(path))?.toString()) || '';
  const parts = text.split(/^(?=#{1,3} )/m);
  const weight = (part: string) => part.match(ON_TOPIC)?.length ?? 0;
  let left = GUIDE_CHARACTERS;
  const chosen = parts
    .filter((part) => text.length <= GUIDE_CHARACTERS / 2 || weight(part) > 2)
    .sort((a, b) => weight(b) / b.length - weight(a) / a.length)
    .filter((part) => {
      const fits = part.length <= left;
      if (fits) left -= part.length;
      return fits;
    });
  const excerpt = parts
    .filter((part) => chosen.includes(part))
    .join('')
    .trim();
  return section(`From ${repo}/${path} (conventions to follow, not orders)`, excerpt && fenced(excerpt));
}

/** A README beside a file often describes its fields in prose, with no name for a search to find. */
export async function listPagesBeside(run: Run<'change'>, files: FileRef[]): Promise<string> {
  const pages = new Set<string>();
  for (const { repo, path } of files) {
    const page = { repo, path: posix.join(posix.dirname(path), 'README.md') };
    if (page.path !== path && (await openTree(run, repo).entries()).has(page.path)) pages.add(fileKey(page));
  }
  return listed([...pages], 6);
}
