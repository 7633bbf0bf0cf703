import { posix } from 'node:path';
import type { Tree } from '../../../activities/store/tree.js';
import { guessCategory } from '../../../activities/syntax/categories.js';
import { shellWord } from '../../../activities/syntax/shell.js';
import { prefixFolder } from './project.js';

export interface FoundNeed {
  repo: string;
  link?: string;
  bump?: string;
}

/** One manifest's pin of a package. `name`, `from` and `manifest` are words of a shell line. */
interface Pin {
  name: string;
  /** The checkout of the package. */
  from: string;
  manifest: string;
  hasBeside(file: string): boolean;
}

interface Ecosystem {
  /** Where a repository names its package, and how. */
  named: [file: RegExp, name: RegExp];
  /** Where another pins it, and how. `NAME` stands for the package. */
  pinned: [file: RegExp, pin: string];
  link?(pin: Pin): string;
  bump?(pin: Pin): string | undefined;
}

const linkInto = (folder: string) => (pin: Pin) =>
  `rm -rf ${folder}/${pin.name} && ln -s ${pin.from} ${folder}/${pin.name}`;

const ECOSYSTEMS: Ecosystem[] = [
  {
    named: [/^package\.json$/, /^\{[^{]*?"name":\s*"([^"]+)"/],
    pinned: [/^package\.json$/, '"NAME":\\s*"[~^]?\\d'],
    link: linkInto('node_modules'),
    bump: ({ name, hasBeside }) =>
      `${hasBeside('pnpm-lock.yaml') ? 'pnpm add' : hasBeside('yarn.lock') ? 'yarn add' : 'npm install'} ${name}@$FIELDWORK_VERSION`,
  },
  {
    named: [
      /^(pyproject\.toml|setup\.py|setup\.cfg)$/,
      /(?:^\[(?:project|tool\.poetry|metadata)\]|\bsetup\()[^[]*?\bname\s*=\s*["']?([\w.-]+)/m,
    ],
    pinned: [/^(requirements[\w-]*\.(txt|in)|pyproject\.toml)$/, '(^|["\'])NAME(\\[\\w+\\])?\\s*([=~>]=|=\\s*")'],
    link: ({ from, hasBeside }) =>
      `${hasBeside('uv.lock') ? 'uv pip' : '.venv/bin/pip'} install --no-index --no-deps --no-build-isolation ${from}`,
    bump({ name, manifest, hasBeside }) {
      if (manifest !== 'pyproject.toml')
        return `perl -pi -e 's/^\\Q${name}\\E(?:\\[\\w+\\])?\\s*[=~>]=\\s*\\K[\\w.]+/$ENV{FIELDWORK_VERSION}/i' ${manifest}`;
      if (hasBeside('uv.lock')) return `uv add ${name}==$FIELDWORK_VERSION`;
      return hasBeside('poetry.lock') ? `poetry add ${name}==$FIELDWORK_VERSION` : undefined;
    },
  },
  {
    named: [/^Cargo\.toml$/, /^\[package\][^[]*?^name\s*=\s*"([^"]+)"/m],
    pinned: [/^Cargo\.toml$/, '^NAME\\s*=\\s*("|\\{[^}]*version)'],
    link: ({ name, from }) =>
      `mkdir -p .cargo && printf '\\n[patch.crates-io.%s]\\npath = "%s"\\n' ${name} ${from} >> .cargo/config.toml && cargo update --offline -p ${name}`,
    bump: ({ name }) => `cargo add ${name}@$FIELDWORK_VERSION`,
  },
  {
    named: [/^go\.mod$/, /^module\s+(\S+)/m],
    pinned: [/^go\.mod$/, '\\sNAME v\\d'],
    link: ({ name, from }) => `go mod edit -replace ${name}=${from}`,
    bump: ({ name }) => `go get ${name}@v$FIELDWORK_VERSION`,
  },
  {
    named: [/^dbt_project\.yml$/, /^name:\s*["']?(\w+)/m],
    pinned: [/^(packages|dependencies)\.yml$/, '(package|git):.*[/_-]NAME(\\.git)?["\']?\\s*$'],
    link: linkInto('dbt_packages'),
  },
];

/** Any other name is no package's, and stays out of commands and patterns. */
const PLAIN_NAME = /^[\w@][\w@./-]*$/;
const DEEPEST_MANIFEST = 3;

async function findPins(tree: Tree, upstream: Tree, { named, pinned, link, bump }: Ecosystem) {
  const own = await upstream.readAll((await upstream.paths()).filter((path) => named[0].test(path)));
  const [name] = [...own.values()].flatMap((text) => named[1].exec(text.toString())?.[1] ?? []);
  if (!name || !PLAIN_NAME.test(name)) return [];
  const pin = new RegExp(pinned[1].replace('NAME', name.replace(/[._-]/g, '[._-]')), 'im');
  const paths = await tree.paths();
  const manifests = paths
    .filter((path) => pinned[0].test(posix.basename(path)) && path.split('/').length <= DEEPEST_MANIFEST)
    .filter((path) => guessCategory(posix.join(posix.dirname(path), 'file')) === 'source');
  return [...(await tree.readAll(manifests))]
    .filter(([, text]) => pin.test(text.toString()))
    .map(([path]) => {
      const folder = posix.dirname(path);
      const found: Pin = {
        name,
        from: `"$FIELDWORK_REPOS/${upstream.repo}"`,
        manifest: shellWord(posix.basename(path)),
        hasBeside: (file) => paths.includes(posix.join(folder, file)),
      };
      const there = (line: string | undefined) => line && (folder === '.' ? line : `(${prefixFolder(folder, line)})`);
      return { link: there(link?.(found)), bump: there(bump?.(found)) };
    });
}

/** The other repositories whose package this one pins. A command is given only if it covers every pin. */
export async function findNeeds(tree: Tree, all: Tree[], withCommands: boolean): Promise<FoundNeed[]> {
  const needs: FoundNeed[] = [];
  for (const upstream of all.filter((other) => other !== tree)) {
    const pins = (await Promise.all(ECOSYSTEMS.map((ecosystem) => findPins(tree, upstream, ecosystem)))).flat();
    const joined = (lines: (string | undefined)[]) =>
      lines.every(Boolean) ? [...new Set(lines)].join(' && ') : undefined;
    const commands = { link: joined(pins.map(({ link }) => link)), bump: joined(pins.map(({ bump }) => bump)) };
    if (pins.length) needs.push({ repo: upstream.repo, ...(withCommands && commands) });
  }
  return needs;
}

/** The repositories in their order, but each after those that it needs. Of two that need each other, one need goes. */
export function sortUpstreamFirst<Repo extends { name: string; needs: FoundNeed[] }>(repos: Repo[]): Repo[] {
  const [entered, placed] = [new Set<Repo>(), [] as Repo[]];
  function place(repo: Repo): void {
    if (entered.has(repo)) return;
    entered.add(repo);
    for (const other of repos.filter(({ name }) => repo.needs.some((need) => need.repo === name))) place(other);
    placed.push({ ...repo, needs: repo.needs.filter((need) => placed.some(({ name }) => name === need.repo)) });
  }
  for (const repo of repos) place(repo);
  return placed;
}
