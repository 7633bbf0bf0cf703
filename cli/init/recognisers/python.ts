import { posix } from 'node:path';
import { shellPath } from '../../../activities/syntax/shell.js';
import type { CheckStep, Project, Recipe, Toolchain } from './project.js';

const MARKS = ['pyproject.toml', 'setup.py', 'requirements.txt'];
const REQUIREMENTS = /^(requirements([-_/](dev|tests?|lint))?|(dev|test)[-_]requirements)\.txt$/;
const TEST_FILE = /(^|\/)test_[^/]*\.py$|_test\.py$/;

const listRequirements = (project: Project) => project.paths.filter((path) => REQUIREMENTS.test(path));
const readManifest = (project: Project) =>
  project.text('pyproject.toml', 'setup.py', 'setup.cfg', ...listRequirements(project));

/** Whether a package is among the dependencies, as against merely configured or mentioned. */
const declares = (manifest: string, name: string) =>
  new RegExp(`(^|(?<!= ?)["'])${name}(\\[.*\\])?\\s*([<>=~!;"',]|$)`, 'm').test(manifest);

/** Installers that make and enter a project's environment, by the file that shows them in use. */
const INSTALLERS = [
  { lock: 'uv.lock', program: 'uv', setup: 'uv sync --frozen', run: 'uv run --no-sync' },
  { lock: 'poetry.lock', program: 'poetry', setup: 'poetry install --no-interaction', run: 'poetry run' },
];

const findInstaller = (project: Project) => INSTALLERS.find(({ lock }) => project.has(lock));

/** A line that runs `lines` in the project's Python environment, or else in the repository's, if there is either. */
export function inEnvironment(project: Project, ...lines: string[]): string {
  const owner = [project, project.top].find((each) => each?.has(...MARKS));
  if (!owner) return lines.join(' && ');
  const installer = findInstaller(owner);
  if (installer) return lines.map((line) => `${installer.run} ${line}`).join(' && ');
  const activate = posix.join(posix.relative(`/${project.folder}`, `/${owner.folder}`), '.venv/bin/activate');
  return [`. ${activate}`, ...lines].join(' && ');
}

/** The programs among `names` that no Python environment of the repository installs. */
export const unlessInstalled = (project: Project, names: string[]) =>
  project.has(...MARKS) || project.top?.has(...MARKS) ? [] : names;

function pipSetup(project: Project, manifest: string, needsPytest: boolean): string {
  const isPackage = project.has('setup.py') || /^\[(project|tool\.poetry)\]/m.test(manifest);
  const extras = ['dev', 'test', 'tests'].filter((extra) =>
    new RegExp(`^\\s*["']?${extra}["']?\\s*[:=]\\s*\\[`, 'm').test(manifest),
  );
  const files = listRequirements(project).map((path) => `-r ${shellPath(path)}`);
  const itself = extras.length ? `-e '.[${extras.join(',')}]'` : '-e .';
  // Separate calls, since pip refuses to mix requirements that have hashes with those that have none.
  const installs = [files.join(' '), isPackage && itself, needsPytest && 'pytest'].filter(Boolean);
  return ['python3 -m venv .venv', ...installs.map((what) => `.venv/bin/pip install -q ${what}`)].join(' && ');
}

async function recipe(project: Project): Promise<Recipe> {
  const manifest = await readManifest(project);
  const installer = findInstaller(project);
  const uses = (name: string) => declares(manifest, name);
  const hasTests = project.paths.some((path) => TEST_FILE.test(path));
  const isDbt = project.has('dbt_project.yml');

  const checks: CheckStep[] = [];
  const linter = uses('ruff') ? 'ruff check' : uses('flake8') && 'flake8 --extend-exclude .venv';
  if (linter) checks.push({ name: 'lint', run: inEnvironment(project, linter) });
  if (hasTests && (uses('pytest') || !installer)) {
    const held = isDbt ? "The tests of a dbt project usually need the warehouse's credentials." : undefined;
    checks.push({ name: 'test', run: inEnvironment(project, 'python -m pytest -q'), held });
  }

  // Ruff's formatter would rewrite a project that only lints with it.
  const formatsWithRuff = /ruff[ .-]format/.test(
    manifest + (await project.text('.pre-commit-config.yaml', 'Makefile')),
  );
  const formatter = uses('black') ? 'black -q' : uses('ruff') && formatsWithRuff && 'ruff format -q';
  return {
    programs: [installer?.program ?? 'python3'],
    setup: installer?.setup ?? pipSetup(project, manifest, hasTests && !uses('pytest')),
    format: formatter ? { files: '*.py', run: inEnvironment(project, formatter) } : undefined,
    checks,
  };
}

export const python: Toolchain = { name: 'python', marks: MARKS, recipe };
