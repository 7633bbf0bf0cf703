import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { satisfies, validRange } from '@renovatebot/pep440';
import which from 'which';
import { CI_FILE, listAncestors, type Project } from './project.js';

/** The Python that an environment is made with. */
export interface Interpreter {
  /** The start of a shell line, such as `python3.12`. */
  command: string;
  /** The version that the repository asks for, if this machine does not have it. */
  missing?: string;
}

const NEWEST_FIRST = Array.from({ length: 9 }, (_, index) => `3.${14 - index}`);

/** The files in which version managers and hosts are told of one version. */
const PINS: [file: string, version: RegExp][] = [
  ['.python-version', /^(?:c?python[-@]?)?(3\.\d+)/m],
  ['.tool-versions', /^python\s+(3\.\d+)/m],
  ['mise.toml', /^python\s*=\s*["'](3\.\d+)/m],
  ['.mise.toml', /^python\s*=\s*["'](3\.\d+)/m],
  ['runtime.txt', /^python-(3\.\d+)/m],
];

async function findPin(project: Project): Promise<string | undefined> {
  for (const folder of listAncestors(project)) {
    for (const [file, pattern] of PINS.filter(([name]) => folder.has(name))) {
      const version = pattern.exec(await folder.text(file))?.[1];
      if (version) return version;
    }
  }
  return undefined;
}

/** Read as text, since YAML takes 3.10 for 3.1. */
async function listCiVersions(project: Project): Promise<string[]> {
  const text = [...(await project.open('.').read(CI_FILE)).values()].join('\n');
  const settings = text.match(/(python[-_]version:|image:.*\bpython:).*/gi) ?? [];
  return NEWEST_FIRST.filter((version) => settings.some((line) => line.match(/3\.\d+/g)?.includes(version)));
}

/** Poetry has ranges of its own: `^3.9`, `~3.9`, `3.9.*`, and alternatives. */
function allows(range: string, version: string): boolean {
  return range.split('||').some((alternative) => {
    const standard = alternative
      .trim()
      .replace(/^\^/, '>=')
      .replace(/^(?:~|==)?\s*(\d+\.\d+)(\.\*)?$/, '==$1.*')
      .replace(/^~(?=\d)|^(?=\d)/, '~=');
    return !validRange(standard) || satisfies(version, standard);
  });
}

/** Asked outside any repository, whose own pin would steer a version manager. */
const askVersion = (command: string) =>
  promisify(execFile)('/bin/sh', ['-c', `${command} --version`], { cwd: '/', timeout: 20_000 }).then(
    ({ stdout }) => /3\.\d+\.\d+/.exec(stdout)?.[0],
    () => undefined,
  );

/** The command for a minor version, if this machine has one that `range` allows. */
async function findCommand(minor: string, range: string): Promise<string | undefined> {
  const program = await which(`python${minor}`, { nothrow: true });
  // pyenv's shim runs only a version that is selected, and a checkout may pin a patch that is not installed.
  const command = `${program?.includes('pyenv') ? `PYENV_VERSION=${minor} ` : ''}python${minor}`;
  const version = program && (await askVersion(command));
  return version && allows(range, version) ? command : undefined;
}

/**
 * A pin, such as `.python-version`, and the manifest's range bind. Within the range, the versions that CI runs come
 * first, then this machine's usual one.
 */
export async function chooseInterpreter(project: Project, range = ''): Promise<Interpreter> {
  const pin = await findPin(project);
  const tested = await listCiVersions(project);
  if (!pin && !range && !tested.length) return { command: 'python3' };
  const usual = (await askVersion('python3'))?.replace(/\.\d+$/, '');
  const isAllowed = (minor: string) => [0, 99].some((patch) => allows(range, `${minor}.${patch}`));
  const wanted = pin ? [pin] : [...new Set([...tested, usual ?? [], ...NEWEST_FIRST].flat())].filter(isAllowed);
  for (const minor of wanted) {
    const command = await findCommand(minor, range);
    if (command) return { command };
  }
  const [missing] = wanted;
  return { command: `python${missing ?? 3}`, missing };
}
