import { posix } from 'node:path';
import which from 'which';
import { shellPath, shellWord } from '../../../activities/syntax/shell.js';
import { joinLines, listAncestors, type Project, type PythonNeed, relativise, TOOLS } from './project.js';
import { holdsPackage, REQUIREMENTS_FILE, type RequirementSet, readManifest } from './python-manifest.js';
import { chooseInterpreter } from './python-version.js';

export const isOnPath = (program: string) => which.sync(program, { nothrow: true }) !== null;

const hasManifest = (project: Project) =>
  project.has('pyproject.toml', 'setup.py') || project.paths.some((path) => REQUIREMENTS_FILE.test(path));

/** The folder whose environment a project's commands run in: the nearest that lists requirements, or else the top. */
export const findEnvironment = (project: Project) => listAncestors(project).find(hasManifest) ?? project.open('.');

export const hasEnvironment = (project: Project) => hasManifest(findEnvironment(project));

/** The members of a uv workspace share the lock at its top. */
function findInstaller(owner: Project): 'uv' | 'poetry' | undefined {
  if (!owner.has('pyproject.toml')) return undefined;
  if (owner.has('poetry.lock') && !owner.has('uv.lock')) return 'poetry';
  return listAncestors(owner).some((each) => each.has('uv.lock')) ? 'uv' : undefined;
}

/** A file of the environment's folder, as a command in the project's must write it. */
const locate = (project: Project, path: string) =>
  shellPath(relativise(project, posix.join(findEnvironment(project).folder, path)));

const locateInstaller = (project: Project, program: string) =>
  isOnPath(program) ? program : locate(project, `${TOOLS}/bin/${program}`);

/** A line that runs `lines` in the project's Python environment, with `variables` set. */
export function runInPython(project: Project, lines: string[], variables: Record<string, string> = {}): string {
  const settings = Object.entries(variables).map(([name, value]) => `${name}=${shellWord(value)}`);
  const exported = settings.length > 0 && `export ${settings.join(' ')}`;
  const installer = findInstaller(findEnvironment(project));
  if (!installer) return joinLines(`. ${locate(project, '.venv/bin/activate')}`, exported, ...lines);
  const run = `${locateInstaller(project, installer)} run${installer === 'uv' ? ' --no-sync' : ''}`;
  return joinLines(exported, ...lines.map((line) => `${run} ${line}`));
}

/** For a command that may not be Python's at all: in the environment only if the repository describes one. */
export const runInAnyPython = (project: Project, line: string) =>
  hasEnvironment(project) ? runInPython(project, [line]) : line;

/** The start of a line that installs into the project's environment. */
export function buildPipInstall(project: Project): string {
  const installer = findInstaller(findEnvironment(project));
  if (!installer) return `${locate(project, '.venv/bin/pip')} install -q`;
  return `${locateInstaller(project, installer)} ${installer === 'uv' ? 'pip' : 'run pip'} install -q`;
}

/** Tells whether the project depends on a package: as everyone installs it or, with `anywhere`, in any way. */
export async function readDependencies(project: Project, anywhere = false): Promise<(name: string) => boolean> {
  const { sets } = await readManifest(findEnvironment(project));
  return (name) => sets.some((set) => (anywhere || set.isUsual) && holdsPackage(set, name));
}

/** The sets to install, and the packages that none of them has. Tools that the repository does not pin need none. */
function chooseSets(sets: RequirementSet[], needs: PythonNeed[]) {
  const packages = [...new Set(needs.flatMap((need) => need.packages))];
  const isPinned = (wanted: string) => sets.some((set) => holdsPackage(set, wanted));
  const isWhole = needs.some(({ importsCode }) => importsCode) || packages.some(isPinned);
  const chosen = sets.filter(({ isUsual }) => isUsual && isWhole);
  for (const wanted of packages) {
    const holders = sets.filter((set) => holdsPackage(set, wanted));
    if (!holders.some((set) => chosen.includes(set))) chosen.push(...holders.slice(0, 1));
  }
  return { chosen, isWhole, unpinned: packages.filter((wanted) => !isPinned(wanted)) };
}

const listNames = (sets: RequirementSet[], kind: RequirementSet['kind']) => [
  ...new Set(sets.filter((set) => set.kind === kind).map(({ name }) => name)),
];

const listFiles = (sets: RequirementSet[]) =>
  listNames(sets, 'file')
    .map((path) => `-r ${shellPath(path)}`)
    .join(' ');

/** Separate calls, since pip refuses to mix requirements that have hashes with those that have none. */
function listPipInstalls(sets: RequirementSet[], installsItself: boolean): string[] {
  const extras = listNames(sets, 'extra');
  const listed = sets.filter(({ kind }) => kind === 'group' || (kind !== 'file' && !installsItself));
  return [
    listFiles(sets),
    installsItself ? `-e ${shellWord(extras.length ? `.[${extras.join(',')}]` : '.')}` : '',
    listed.flatMap(({ requirements }) => requirements.map(shellWord)).join(' '),
  ];
}

/** The line that makes the environment of `owner`, as run there, and what the machine lacks for it. */
export async function planEnvironment(owner: Project, needs: PythonNeed[]) {
  const { sets, isPackage, pythonRange } = await readManifest(owner);
  const installer = findInstaller(owner);
  // A lock is made from pyproject.toml, and files of requirements beside it are exports or leftovers.
  const { chosen, isWhole, unpinned } = chooseSets(
    installer ? sets.filter(({ kind }) => kind !== 'file') : sets,
    needs,
  );
  const { command: python, missing } = await chooseInterpreter(owner, pythonRange);
  const install = (...lists: string[]) => lists.filter(Boolean).map((what) => `${buildPipInstall(owner)} ${what}`);
  const rest = unpinned.map(shellWord).join(' ');
  const lacks = missing ? [`Python ${missing}`] : [];
  if (!installer) {
    // uv fetches a Python that the machine lacks.
    const fetches = missing !== undefined && isOnPath('uv');
    const create = fetches ? `uv venv -q --seed --python ${missing} .venv` : `${python} -m venv .venv`;
    const installs = install(...listPipInstalls(chosen, isPackage && isWhole), rest);
    return { setup: joinLines(create, ...installs), lacks: fetches ? [] : lacks };
  }

  const program = locateInstaller(owner, installer);
  const bootstrap = `${missing ? 'python3' : python} -m venv ${TOOLS} && ${TOOLS}/bin/pip install -q ${installer}`;
  const listFlags = (kind: 'extra' | 'group', flag: string) =>
    listNames(chosen, kind)
      .filter((name) => kind === 'extra' || name !== 'dev')
      .map((name) => ` ${flag} ${shellWord(name)}`)
      .join('');
  const interpreter = `"$(${python} -c 'import sys; print(sys.executable)')"`;
  const isNamed = python !== 'python3' && !missing;
  // The members of a uv workspace share one environment, so no sync may remove what another has installed.
  const sync =
    installer === 'uv'
      ? `${program} sync --inexact${owner.has('uv.lock') ? ' --frozen' : ''}${isNamed ? ` --python ${interpreter}` : ''}` +
        `${listFlags('extra', '--extra')}${listFlags('group', '--group')}`
      : joinLines(
          python !== 'python3' && `${program} env use ${interpreter}`,
          `${program} install --no-interaction${listFlags('extra', '--extras')}${listFlags('group', '--with')}`,
        );
  return {
    setup: joinLines(!isOnPath(installer) && bootstrap, sync, ...install(rest)),
    lacks: installer === 'uv' ? [] : lacks,
  };
}
