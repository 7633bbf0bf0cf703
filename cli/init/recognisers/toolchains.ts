import { z } from 'zod';
import { shellWord } from '../../../activities/syntax/shell.js';
import { dataform } from './dataform.js';
import { dbt, sqlfluff } from './dbt.js';
import { alembic, django } from './migrations.js';
import { type CheckStep, joinLines, type Project, type Recipe, relativise, TOOLS, type Toolchain } from './project.js';
import { python } from './python.js';
import { hasEnvironment, isOnPath, runInAnyPython } from './python-environment.js';
import { sqlmesh } from './sqlmesh.js';

export const needsDocker = (script: string) => /\bdocker\b/.test(script);
const heldIfDocker = (script: string) =>
  needsDocker(script) ? 'Needs Docker, which the sandbox does not offer.' : undefined;

const NODE_INSTALLERS = [
  { lock: 'pnpm-lock.yaml', program: 'pnpm', setup: 'pnpm install --frozen-lockfile' },
  { lock: 'yarn.lock', program: 'yarn', setup: 'yarn install --frozen-lockfile' },
  { lock: 'package-lock.json', program: 'npm', setup: 'npm ci' },
];
const NO_LOCK = { program: 'npm', setup: 'npm install --no-package-lock' };

const packageFile = z.object({ scripts: z.record(z.string(), z.string()) });

function parseScripts(text: string): Record<string, string> {
  try {
    return packageFile.parse(JSON.parse(text)).scripts;
  } catch {
    return {};
  }
}

export async function readNodePackage(project: Project) {
  const installer = NODE_INSTALLERS.find(({ lock }) => project.has(lock)) ?? NO_LOCK;
  return { ...installer, scripts: parseScripts(await project.text('package.json')) };
}

async function node(project: Project): Promise<Recipe> {
  const { program, setup, scripts } = await readNodePackage(project);
  const checks = ['lint', 'typecheck', 'build', 'test']
    .filter((name) => scripts[name] && !/no test specified|--watch\b/.test(scripts[name]))
    .map((name) => ({ name, run: `${program} run ${name}`, held: heldIfDocker(scripts[name] ?? '') }));
  const prettier = { files: '*.ts|*.tsx|*.js|*.json', run: 'node_modules/.bin/prettier --write' };
  const format = /"prettier":\s*"[\^~\d]/.test(await project.text('package.json')) ? prettier : undefined;
  return { programs: [program], setup: checks.length || format ? setup : undefined, format, checks };
}

/** The commands of each target of a Makefile. */
export async function readMakeTargets(project: Project): Promise<Map<string, string>> {
  const rules = (await project.text('Makefile')).matchAll(/^([\w-]+) *:(?!:?=).*\r?\n?((?:\t.*\r?\n?)*)/gm);
  return new Map([...rules].map(([, target = '', commands = '']) => [target, commands]));
}

/** A target or a script may run anything that the repository depends on. */
const needAnyPython = (project: Project, checks: CheckStep[]) =>
  checks.length && hasEnvironment(project) ? { packages: [], importsCode: true } : undefined;

async function make(project: Project): Promise<Recipe> {
  const targets = await readMakeTargets(project);
  const checks = Object.entries({ lint: ['lint'], build: ['build'], test: ['test', 'tests', 'check'] }).flatMap(
    ([name, usual]) => {
      const target = usual.find((each) => targets.has(each));
      if (!target) return [];
      return { name, run: runInAnyPython(project, `make ${target}`), held: heldIfDocker(targets.get(target) ?? '') };
    },
  );
  return { programs: ['make'], python: needAnyPython(project, checks), checks };
}

const SCRIPTS = ['lint.py', 'lint.sh', 'build.sh', 'check.py', 'check.sh', 'test.sh', 'run_tests.py', 'run_tests.sh'];

function scripts(project: Project): Recipe {
  const checks = SCRIPTS.filter((file) => project.has(file)).map((file) => ({
    name: file.replace(/^run_|s?\.\w+$/g, ''),
    run: file.endsWith('.py') ? runInAnyPython(project, `python3 ${file}`) : `bash ${file}`,
  }));
  return { programs: [], python: needAnyPython(project, checks), checks };
}

export const locateBuf = () => (isOnPath('buf') ? 'buf' : `${TOOLS}/node_modules/.bin/buf`);

function buf(project: Project): Recipe {
  const program = locateBuf();
  const subdir = project.folder === '.' ? '' : `,subdir=${project.folder}`;
  const against = shellWord(`${relativise(project, '.git')}#branch=${project.base}${subdir}`);
  const checks: CheckStep[] = [
    { name: 'buf-lint', run: `${program} lint`, after: 'schema' },
    { name: 'buf-breaking', run: `${program} breaking --against ${against}`, after: 'schema' },
  ];
  const install = program !== 'buf' && `npm install --prefix ${TOOLS} --no-audit --no-fund @bufbuild/buf`;
  return { programs: [], setup: joinLines(install, project.has('buf.lock') && `${program} build`), checks };
}

function cmake(project: Project): Recipe {
  const run = 'cmake -B build && cmake --build build --parallel 4 && ctest --test-dir build --output-on-failure';
  const held = project.has('.gitmodules') ? 'Needs submodules, which checkouts do not hold.' : undefined;
  return { programs: ['cmake'], checks: [{ name: 'build', run, held }] };
}

function gradle(project: Project): Recipe {
  const program = project.has('gradlew') ? './gradlew' : 'gradle';
  return {
    programs: [project.has('gradlew') ? 'java' : 'gradle'],
    setup: `(${program} --no-daemon test || ${program} --no-daemon testClasses)`,
    checks: [{ name: 'test', run: `${program} --no-daemon --offline test` }],
  };
}

/** Set-ups run in this order. Maven and Gradle download what tests need only when they run them. */
export const TOOLCHAINS: Toolchain[] = [
  python,
  alembic,
  django,
  { name: 'node', marks: ['package.json'], recipe: node },
  { name: 'buf', marks: ['buf.yaml'], recipe: buf },
  dbt,
  sqlmesh,
  dataform,
  sqlfluff,
  {
    name: 'go',
    marks: ['go.mod'],
    recipe: () => ({
      programs: ['go'],
      setup: 'go mod download',
      format: { files: '*.go', run: 'gofmt -w' },
      checks: [
        { name: 'build', run: 'go build ./...' },
        { name: 'test', run: 'go test ./...' },
      ],
    }),
  },
  {
    name: 'cargo',
    marks: ['Cargo.toml'],
    recipe: () => ({
      programs: ['cargo'],
      setup: 'cargo fetch',
      checks: [{ name: 'test', run: 'cargo test --offline' }],
    }),
  },
  {
    name: 'maven',
    marks: ['pom.xml'],
    recipe: () => ({
      programs: ['mvn'],
      setup: 'mvn -B -q test -Dmaven.test.failure.ignore',
      checks: [{ name: 'test', run: 'mvn -B -q --offline test' }],
    }),
  },
  {
    name: 'gradle',
    marks: ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'],
    recipe: gradle,
  },
  { name: 'cmake', marks: ['CMakeLists.txt'], recipe: cmake },
];

/** These usually wrap the tools above, so they count only at the top of a repository where those gave no check. */
export const WRAPPERS: Toolchain[] = [
  { name: 'make', marks: ['Makefile'], recipe: make },
  { name: 'script', marks: SCRIPTS, recipe: scripts },
];
