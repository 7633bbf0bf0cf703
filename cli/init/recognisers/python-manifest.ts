import { parse } from 'smol-toml';
import { z } from 'zod';
import type { Project } from './project.js';

/** Requirements that are installed together. */
export interface RequirementSet {
  kind: 'project' | 'file' | 'extra' | 'group';
  /** The file's path, or the extra's or group's name. */
  name: string;
  requirements: string[];
  /** Whoever works on the project has it. Another is installed only for a package that a check needs. */
  isUsual: boolean;
}

export interface Manifest {
  sets: RequirementSet[];
  /** `pip install .` is meant to work. */
  isPackage: boolean;
  /** What it takes to build the package. */
  buildRequirements: string[];
  /** The versions of Python that it allows, as written. */
  pythonRange?: string;
}

export const REQUIREMENTS_FILE = /^(requirements([-_./][\w.-]+)?|[\w-]+[-_]requirements)\.txt$/;
const USUAL = /^(requirements|(requirements[-_./])?(base|common|dev|tests?|testing|lint)([-_]requirements)?)(\.txt)?$/;
const REQUIREMENT = /^[A-Za-z0-9][\w.-]*(?=\s*([[<>=~!;@(\\#]|$))/;

/** The package that a requirement names, spelt as all of its spellings compare. */
export const parsePackageName = (requirement: string) =>
  REQUIREMENT.exec(requirement)?.[0]
    .toLowerCase()
    .replace(/[_.-]+/g, '-');

export const holdsPackage = ({ requirements }: RequirementSet, wanted: string) =>
  requirements.some((each) => parsePackageName(each) === parsePackageName(wanted));

/** A group may include another, which is no requirement. */
const list = z.array(z.unknown()).transform((items) => items.filter((item) => typeof item === 'string'));
const lists = z.record(z.string(), list).default({});
const table = z.record(z.string(), z.unknown()).default({});

const poetryTables = z.object({
  dependencies: table,
  'dev-dependencies': table,
  group: z.record(z.string(), z.object({ dependencies: table })).default({}),
  'package-mode': z.boolean().default(true),
});

const pyproject = z.object({
  'build-system': z.object({ requires: list }).optional(),
  project: z
    .object({
      'requires-python': z.string().optional(),
      dependencies: list.default([]),
      'optional-dependencies': lists,
    })
    .optional(),
  'dependency-groups': lists,
  tool: z
    .object({ poetry: poetryTables.optional(), uv: z.object({ 'dev-dependencies': list.optional() }).optional() })
    .default({}),
});

function parsePyproject(text: string): z.output<typeof pyproject> {
  try {
    return pyproject.parse(parse(text));
  } catch {
    return pyproject.parse({});
  }
}

const makeSet = (kind: RequirementSet['kind'], name: string, lines: string[]): RequirementSet => ({
  kind,
  name,
  requirements: lines.map((line) => line.trim()).filter(parsePackageName),
  isUsual: kind === 'project' || USUAL.test(name),
});

/** setup.py is a program, and is not run: its requirements are taken to be its quoted words, and setup.cfg's lines. */
function guessSetuptoolsSets(script: string, settings: string): RequirementSet[] {
  const listQuoted = (text: string) =>
    [...text.matchAll(/(?<!= ?)["']([^"'\n]+)["']\s*[,\]]/g)].map(([, word = '']) => word);
  const extra = /["']?\b(dev|tests?|testing|lint)["']?\s*[:=]\s*(\[(?:[^[\]]|\[[\w, -]*\])*\]|(?:\r?\n[ \t]+\S.*)+)/g;
  const text = `${script}\n${settings}`;
  const split = (part: string) => [...listQuoted(part), ...part.split('\n')];
  return [
    makeSet('project', 'setup.py', [
      ...listQuoted(script.replace(extra, '')),
      ...settings.replace(extra, '').split('\n'),
    ]),
    ...[...text.matchAll(extra)].map(([, name = '', items = '']) => makeSet('extra', name, split(items))),
  ];
}

export async function readManifest(project: Project): Promise<Manifest> {
  const toml = parsePyproject(await project.text('pyproject.toml'));
  const { poetry, uv } = toml.tool;
  const { python, ...poetryDependencies } = poetry?.dependencies ?? {};
  const [script, settings] = [await project.text('setup.py'), await project.text('setup.cfg')];
  const groups = [
    ...Object.entries(toml['dependency-groups']),
    ...Object.entries(poetry?.group ?? {}).map(([name, group]) => [name, Object.keys(group.dependencies)] as const),
    ['dev', [...Object.keys(poetry?.['dev-dependencies'] ?? {}), ...(uv?.['dev-dependencies'] ?? [])]] as const,
  ];
  const sets = [
    ...[...(await project.read(REQUIREMENTS_FILE))].map(([path, text]) => makeSet('file', path, text.split('\n'))),
    makeSet('project', 'pyproject.toml', [...(toml.project?.dependencies ?? []), ...Object.keys(poetryDependencies)]),
    ...Object.entries(toml.project?.['optional-dependencies'] ?? {}).map((each) => makeSet('extra', ...each)),
    ...groups.map(([name, lines]) => makeSet('group', name, [...lines])),
    ...(script ? guessSetuptoolsSets(script, settings) : []),
  ];
  const isBuilt = toml['build-system'] !== undefined || project.paths.some((path) => path.startsWith('src/'));
  return {
    sets: sets.filter(({ kind, requirements }) => kind === 'file' || requirements.length),
    isPackage: Boolean(script) || (poetry ? poetry['package-mode'] : Boolean(toml.project) && isBuilt),
    buildRequirements: toml['build-system']?.requires.filter(parsePackageName) ?? ['setuptools', 'wheel'],
    pythonRange:
      toml.project?.['requires-python'] ??
      (typeof python === 'string' ? python : /python_requires\s*=\s*["']?([^"'\n]+)/.exec(script + settings)?.[1]),
  };
}
