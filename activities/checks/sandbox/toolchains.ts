import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { isWithin } from './folders.js';

/** Where version managers keep toolchains: the variable that says so, and the usual place in the home folder. */
const INSTALLS: { variable?: string; usually?: string }[] = [
  { variable: 'PYENV_ROOT', usually: '.pyenv' },
  { variable: 'RUSTUP_HOME', usually: '.rustup' },
  { variable: 'NVM_DIR', usually: '.nvm' },
  { variable: 'VOLTA_HOME', usually: '.volta' },
  { variable: 'NODENV_ROOT', usually: '.nodenv' },
  { variable: 'RBENV_ROOT', usually: '.rbenv' },
  { variable: 'GOENV_ROOT', usually: '.goenv' },
  { variable: 'ASDF_DATA_DIR', usually: '.asdf' },
  { variable: 'MISE_DATA_DIR', usually: '.local/share/mise' },
  { variable: 'GOROOT' },
  { variable: 'JAVA_HOME' },
  { variable: 'CONDA_PREFIX' },
  { variable: 'DEVELOPER_DIR' },
  { usually: '.sdkman/candidates' },
  { usually: '.local/share/uv/python' },
  { usually: '.local/share/uv/tools' },
  { usually: '.local/share/pipx/venvs' },
  { usually: '.local/pipx/venvs' },
  { usually: '.local/share/pypoetry' },
  { usually: 'Library/Application Support/pypoetry/venv' },
  { usually: 'Library/Application Support/pipx/venvs' },
  { usually: 'Library/Java/JavaVirtualMachines' },
];

export const TOOLCHAIN_VARIABLES = INSTALLS.flatMap(({ variable }) => variable ?? []);

/** What tools look for under `$HOME` with no variable to point them elsewhere. */
export const FOUND_THROUGH_HOME = ['.local/lib', 'Library/Python', '.tool-versions'];

/** A folder that holds one of these is an installation as a whole: of Python, conda, Go, a JDK, Maven, Node or Homebrew. */
const MARKS_AN_INSTALL = [
  'pyvenv.cfg',
  'conda-meta',
  'pkg/tool',
  'lib/modules',
  'bin/m2.conf',
  'include/node',
  'Cellar',
];

/** The variables that lead version managers to their toolchains once `HOME` is the private one. */
export function toolchainVariables(): Record<string, string> {
  const places = INSTALLS.flatMap(({ variable, usually }) => {
    const place = variable && (process.env[variable] ?? (usually && join(homedir(), usually)));
    return place && existsSync(place) ? [[variable, place]] : [];
  });
  return Object.fromEntries(places);
}

/** What the programs in `bin` need around them. Its parent may be a project or `~/.cargo`, which hold secrets. */
function installAround(bin: string): string[] {
  const parent = dirname(bin);
  const whole = basename(parent) === 'node_modules' || MARKS_AN_INSTALL.some((mark) => existsSync(join(parent, mark)));
  if (whole && !['.local', basename(homedir())].includes(basename(parent))) return [parent];
  return basename(bin) === 'bin' ? ['lib', 'lib64', 'libexec', 'include'].map((name) => join(parent, name)) : [];
}

/** Installers link programs into a folder on PATH from where they really are. */
function linkedFrom(bin: string): string[] {
  return readdirSync(bin, { withFileTypes: true })
    .filter((entry) => entry.isSymbolicLink() && existsSync(join(bin, entry.name)))
    .map((entry) => realpathSync(join(bin, entry.name)))
    .flatMap((program) => [
      /^.*\/node_modules(?=\/)/.exec(program)?.[0] ?? program,
      ...installAround(dirname(program)),
    ]);
}

/** The toolchains of this machine that lie outside its `system` folders. */
export function toolchainPaths(system: string[]): string[] {
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((bin) => isAbsolute(bin) && existsSync(join(bin, '/')) && !system.some((folder) => isWithin(bin, folder)));
  const inHome = [...INSTALLS.flatMap(({ usually }) => usually ?? []), ...FOUND_THROUGH_HOME];
  return [
    ...onPath.flatMap((bin) => [bin, ...installAround(bin), ...linkedFrom(bin)]),
    ...inHome.map((path) => join(homedir(), path)),
    ...Object.values(toolchainVariables()),
  ];
}
