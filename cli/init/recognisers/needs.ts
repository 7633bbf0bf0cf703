import { posix } from 'node:path';
import { guessCategory } from '../../../activities/syntax/categories.js';
import { shellWord } from '../../../activities/syntax/shell.js';
import { joinLines, type Project, type PythonNeed, scopeToFolder } from './project.js';
import { buildPipInstall } from './python-environment.js';
import { readManifest } from './python-manifest.js';
import { readNodePackage } from './toolchains.js';

interface Repository {
  name: string;
  top: Project;
}

/** What a `link` needs a repository's set-up to have installed, since it has no network itself. */
export interface LinkNeed {
  repo: string;
  project: Project;
  python?: PythonNeed;
  setup?: string;
}

export interface FoundNeed {
  repo: string;
  link?: string;
  bump?: string;
  linkNeeds: LinkNeed[];
}

/** One manifest's pin of a package. `name`, `from` and `manifest` are words of a shell line. */
interface Pin {
  name: string;
  /** The checkout of the package. */
  from: string;
  manifest: string;
  /** The manifest's folder, and its repository's name. */
  project: Project;
  repo: string;
  upstream: Repository;
}

interface Link {
  run: string;
  needs?: LinkNeed[];
}

interface Ecosystem {
  /** Where a repository names its package, and how. */
  named: [file: RegExp, name: RegExp];
  /** Where another pins it, and how. `NAME` stands for the package. */
  pinned: [file: RegExp, pin: string];
  link(pin: Pin): Link | Promise<Link>;
  bump?(pin: Pin): string | undefined;
}

function linkInto(folder: string, { name, from }: Pin): string {
  const path = `${folder}/${name}`;
  return `rm -rf ${path} && mkdir -p ${posix.dirname(path)} && ln -s ${from} ${path}`;
}

/** Node finds a linked package's own dependencies in its checkout, and its code where its build puts it. */
async function linkNodePackage(pin: Pin): Promise<Link> {
  const { name: repo, top: project } = pin.upstream;
  const { program, setup, scripts } = await readNodePackage(project);
  const build = scripts.build && `(cd ${pin.from} && ${program} run build)`;
  return { run: joinLines(build, linkInto('node_modules', pin)), needs: [{ repo, project, setup }] };
}

/** The package is built with no network, so its build backend must be there already. */
async function linkPythonPackage({ from, project, repo, upstream }: Pin): Promise<Link> {
  const { buildRequirements } = await readManifest(upstream.top);
  return {
    run: `${buildPipInstall(project)} --no-index --no-deps --no-build-isolation ${from}`,
    needs: [{ repo, project, python: { packages: buildRequirements, importsCode: true } }],
  };
}

const ECOSYSTEMS: Ecosystem[] = [
  {
    named: [/^package\.json$/, /^\{[^{]*?"name":\s*"([^"]+)"/],
    pinned: [/^package\.json$/, '"NAME":\\s*"[~^]?\\d'],
    link: linkNodePackage,
    bump: ({ name, project }) =>
      `${project.has('pnpm-lock.yaml') ? 'pnpm add' : project.has('yarn.lock') ? 'yarn add' : 'npm install'} ${name}@$FIELDWORK_VERSION`,
  },
  {
    named: [
      /^(pyproject\.toml|setup\.py|setup\.cfg)$/,
      /(?:^\[(?:project|tool\.poetry|metadata)\]|\bsetup\()[^[]*?\bname\s*=\s*["']?([\w.-]+)/m,
    ],
    pinned: [/^(requirements[\w-]*\.(txt|in)|pyproject\.toml)$/, '(^|["\'])NAME(\\[\\w+\\])?\\s*([=~>]=|=\\s*")'],
    link: linkPythonPackage,
    bump({ name, manifest, project }) {
      if (manifest !== 'pyproject.toml')
        return `perl -pi -e 's/^\\Q${name}\\E(?:\\[\\w+\\])?\\s*[=~>]=\\s*\\K[\\w.]+/$ENV{FIELDWORK_VERSION}/i' ${manifest}`;
      if (project.has('uv.lock')) return `uv add ${name}==$FIELDWORK_VERSION`;
      return project.has('poetry.lock') ? `poetry add ${name}==$FIELDWORK_VERSION` : undefined;
    },
  },
  {
    named: [/^Cargo\.toml$/, /^\[package\][^[]*?^name\s*=\s*"([^"]+)"/m],
    pinned: [/^Cargo\.toml$/, '^NAME\\s*=\\s*("|\\{[^}]*version)'],
    link: ({ name, from }) => ({
      run: `mkdir -p .cargo && printf '\\n[patch.crates-io.%s]\\npath = "%s"\\n' ${name} ${from} >> .cargo/config.toml && cargo update --offline -p ${name}`,
    }),
    bump: ({ name }) => `cargo add ${name}@$FIELDWORK_VERSION`,
  },
  {
    named: [/^go\.mod$/, /^module\s+(\S+)/m],
    pinned: [/^go\.mod$/, '\\sNAME v\\d'],
    link: ({ name, from }) => ({ run: `go mod edit -replace ${name}=${from}` }),
    bump: ({ name }) => `go get ${name}@v$FIELDWORK_VERSION`,
  },
  {
    named: [/^dbt_project\.yml$/, /^name:\s*["']?(\w+)/m],
    pinned: [/^(packages|dependencies)\.yml$/, '(package|git):.*[/_-]NAME(\\.git)?["\']?\\s*$'],
    link: (pin) => ({ run: linkInto('dbt_packages', pin) }),
  },
];

/** Any other name is no package's, and stays out of commands and patterns. */
const PLAIN_NAME = /^[\w@][\w@./-]*$/;
const DEEPEST_MANIFEST = 3;

async function findPins(
  { name: repo, top }: Repository,
  upstream: Repository,
  { named, pinned, link, bump }: Ecosystem,
) {
  const [name] = [...(await upstream.top.read(named[0])).values()].flatMap((text) => named[1].exec(text)?.[1] ?? []);
  if (!name || !PLAIN_NAME.test(name)) return [];
  const pattern = new RegExp(pinned[1].replace('NAME', name.replace(/[._-]/g, '[._-]')), 'im');
  const manifests = top.paths
    .filter((path) => pinned[0].test(posix.basename(path)) && path.split('/').length <= DEEPEST_MANIFEST)
    .filter((path) => guessCategory(posix.join(posix.dirname(path), 'file')) === 'source');
  const pins = [];
  for (const path of manifests) {
    if (!pattern.test(await top.text(path))) continue;
    const project = top.open(posix.dirname(path));
    const from = `"$FIELDWORK_REPOS/${upstream.name}"`;
    const pin: Pin = { name, from, manifest: shellWord(posix.basename(path)), project, repo, upstream };
    const { run, needs = [] } = await link(pin);
    const raise = bump?.(pin);
    pins.push({ link: scopeToFolder(project.folder, run), bump: raise && scopeToFolder(project.folder, raise), needs });
  }
  return pins;
}

/** The other repositories whose package this one pins. A command is given only if it covers every pin. */
export async function findNeeds(repo: Repository, all: Repository[], withCommands: boolean): Promise<FoundNeed[]> {
  const needs: FoundNeed[] = [];
  for (const upstream of all.filter(({ name }) => name !== repo.name)) {
    const pins = (await Promise.all(ECOSYSTEMS.map((ecosystem) => findPins(repo, upstream, ecosystem)))).flat();
    if (!pins.length) continue;
    const joinAll = (lines: (string | undefined)[]) =>
      lines.every(Boolean) ? joinLines(...new Set(lines)) : undefined;
    const commands = { link: joinAll(pins.map(({ link }) => link)), bump: joinAll(pins.map(({ bump }) => bump)) };
    needs.push({ repo: upstream.name, linkNeeds: pins.flatMap((pin) => pin.needs), ...(withCommands && commands) });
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
