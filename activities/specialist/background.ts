import { type Discovery, type FileRef, fileKey } from '../../contracts/site.js';
import { namedChecks } from '../commands/plan.js';
import { openTree } from '../state/change.js';
import type { PinnedRun } from '../state/pinned.js';
import { openBase } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { readDiscovery } from '../state/sites.js';
import { git } from '../store/git.js';
import { clip } from '../text/clip.js';
import { fenced, listed, section } from '../text/listing.js';

/** What a maintainer would look at before starting: the route, the house rules, and how this was done last time. */
export async function background(run: Run<'sites' | 'change'>, files: FileRef[], isEditor: boolean): Promise<string[]> {
  const { route, history, kinds } = await readDiscovery(run);
  const repos = [...new Set(files.map(({ repo }) => repo))];
  const about = run.snapshot.workspace.repos.map(({ name, checks }) => {
    const named = checks.map((check) => `${name}/${check.name}`).join(', ');
    return `${name}${kinds[name]?.length ? ` (${kinds[name].join(', ')})` : ''}: ${named ? `checks ${named}` : 'no checks'}`;
  });
  const shared = namedChecks(run).flatMap(({ repo, name }) => (repo ? [] : `the workspace: check ${name}`));
  const commits = history.filter(({ repo }) => repos.includes(repo)).slice(0, 3);
  const past = commits.map(
    ({ repo, commit, subject, paths, added = [] }) =>
      `${repo} ${commit.slice(0, 10)} ${JSON.stringify(clip(subject, 100))}${added.length ? `, adding ${clip(added.join(', '), 100)}` : ''}: ${clip(paths.join(', '), 900)}`,
  );
  const guides = isEditor ? await Promise.all(repos.map((repo) => readGuide(run, repo))) : [];
  const [last] = commits;
  return [
    section('Repositories', listed([...about, ...shared], 30)),
    section('Route, upstream first', listed(route.map(fileKey), 40)),
    section(
      'Recent commits that seem to have added a field to this entity',
      [
        listed(past, 3),
        isEditor && (await leftAlone(run, commits, files)),
        isEditor && last && (await writePatch(run, last)),
      ]
        .filter(Boolean)
        .join('\n'),
    ),
    ...guides,
  ];
}

/** Copies in demos and examples often name the precedent, and are no longer kept in step. One commit shows too little. */
async function leftAlone(run: Run<'change'>, commits: Discovery['history'], files: FileRef[]): Promise<string> {
  const oldest = commits.at(-1);
  if (!oldest || commits.length < 2) return '';
  const touched = commits.flatMap(({ repo, paths }) => paths.map((path) => fileKey({ repo, path })));
  const there = await openTree(run, oldest.repo, { [oldest.repo]: oldest.commit }).entries();
  const left = files.filter(
    (file) => file.repo === oldest.repo && there.has(file.path) && !touched.includes(fileKey(file)),
  );
  if (!left.length || left.length === files.length) return '';
  return `None of them changed these files of yours, which were there: ${clip(left.map(fileKey).join(', '), 1500)}. One that is only a demo or an example of its own, and works without the field, needs nothing.`;
}

const PATCH_CHARACTERS = 5000;

/** A small commit teaches the repository's habits better than any rule. A large one is left to the history tool. */
async function writePatch(run: PinnedRun, { repo, commit }: { repo: string; commit: string }): Promise<string> {
  const patch = await git(openBase(run, repo).dir, ['diff-tree', '-p', '-U1', '--no-commit-id', commit]);
  const lean = patch.replace(/^(diff --git|index|---) .*\n/gm, '');
  return lean && lean.length <= PATCH_CHARACTERS ? `The newest:\n${fenced(lean)}` : '';
}

const GUIDES = [/^AGENTS\.md$/i, /^CLAUDE\.md$/i, /^(\.github\/|docs\/)?CONTRIBUTING(\.md|\.rst)?$/i];
const ON_TOPIC = /\b(column|field|schema|migration|proto(buf)?|generated?|event|naming|style|changelog)s?\b/gi;
const GUIDE_CHARACTERS = 3000;

/** The parts of the repository's guide that bear most on a change to its data. */
async function readGuide(run: PinnedRun, repo: string): Promise<string> {
  const tree = openBase(run, repo);
  const paths = await tree.paths();
  const path = GUIDES.flatMap((name) => paths.find((each) => name.test(each)) ?? [])[0];
  const text = (path && (await tree.read(path))?.toString()) || '';
  const parts = text.split(/^(?=#{1,3} )/m);
  const weight = (part: string) => part.match(ON_TOPIC)?.length ?? 0;
  let left = GUIDE_CHARACTERS;
  const chosen = parts
    .filter((part) => text.length <= GUIDE_CHARACTERS / 2 || weight(part) > 1)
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
