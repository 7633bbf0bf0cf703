import { existsSync, realpathSync } from 'node:fs';
import { mkdir, mkdtemp, realpath } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { BadInput } from '../../contracts/bad-input.js';
import type { Command } from '../../contracts/command.js';
import type { CommandContext, Invocation } from './context.js';
import { CERTIFICATE_VARIABLES } from './environment.js';
import { type Launch, runProcess } from './process.js';
import { isWithin, remove } from './sandbox/folders.js';
import { linux } from './sandbox/linux.js';
import { macos } from './sandbox/macos.js';
import { type Policy, rulesFrom, type Sandbox } from './sandbox/policy.js';
import { FOUND_THROUGH_HOME, toolchainPaths, toolchainVariables } from './sandbox/toolchains.js';
import { findSecrets, linkIntoHome, resolveFrom } from './sandbox/user-files.js';
import type { Slot } from './slots.js';

const SANDBOXES: Partial<Record<NodeJS.Platform, Sandbox>> = { linux, darwin: macos };
const NO_SANDBOX = `Fieldwork has no sandbox for ${process.platform}.`;

/** Caches that only save time. What a command cannot do without, such as downloaded modules, is in its home folder. */
const CACHES = {
  GOCACHE: 'go',
  CCACHE_DIR: 'ccache',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  npm_config_cache: 'npm',
};

const holdsHome = (path: string) =>
  existsSync(path) && isWithin(existsSync(homedir()) ? realpathSync(homedir()) : homedir(), realpathSync(path));

/** The workspace's folder. If that is the whole home or temporary folder, only the paths in it that the command names. */
function workspacePaths(folder: string, command: Command): string[] {
  if (!holdsHome(folder) && !['/tmp', tmpdir()].some((shared) => folder === realpathSync(shared))) return [folder];
  const named = command.run.split(/[\s;&|<>()'"]+/).map((word) => resolve(folder, word));
  return named.filter((path) => path !== folder && isWithin(path, folder) && !holdsHome(path));
}

function grantedFiles(folder: string, command: Command): string[] {
  const paths = (command.files ?? []).map((path) => resolveFrom(folder, path));
  const missing = paths.find((path) => !existsSync(path));
  if (missing)
    throw new BadInput(`${missing} is in the "files" of a command, but is not there. Create it, or remove it.`);
  return paths;
}

/** The same launch, inside this system's sandbox. */
export async function confine(
  launch: Launch,
  context: CommandContext,
  slot: Slot,
  command: Command,
  invocation: Invocation,
) {
  const sandbox = SANDBOXES[process.platform];
  if (!sandbox) throw new BadInput(`${NO_SANDBOX} Set FIELDWORK_SANDBOX=off to run commands unconfined.`);
  // Set-up has the network, so it must not meet what a model's code could have left in a cache.
  const cache = join(await realpath(context.home), 'cache', invocation.isSetup ? 'setup' : 'commands');
  await mkdir(cache, { recursive: true });

  const granted = grantedFiles(context.folder, command);
  const certificates = CERTIFICATE_VARIABLES.flatMap((name) => process.env[name] ?? []);
  const toolchains = [...toolchainPaths(sandbox.system), ...certificates].filter((path) => !holdsHome(path));
  const secrets = invocation.repo ? [] : await findSecrets(launch.cwd);
  const policy: Policy = {
    rules: rulesFrom([
      ['read', [...sandbox.system, ...toolchains]],
      ['none', [homedir(), context.folder]],
      ['read', invocation.repo ? [] : workspacePaths(launch.cwd, command)],
      ['none', [...sandbox.secrets, ...secrets, context.home]],
      ['read', [...granted, slot.git, slot.decisions]],
      ['write', [slot.repos, slot.home, cache]],
    ]),
    network: command.network,
    cwd: launch.cwd,
    tmp: slot.tmp,
  };

  const throughHome = invocation.isSetup ? [] : FOUND_THROUGH_HOME.map((path) => join(homedir(), path));
  for (const path of [...granted, ...throughHome]) await linkIntoHome(slot.home, path);
  const installedBySetup = ['.local/bin', 'go/bin', '.cargo/bin'].map((bin) => join(slot.home, bin));
  const env = {
    ...launch.env,
    ...toolchainVariables(),
    ...Object.fromEntries(Object.entries(CACHES).map(([name, folder]) => [name, join(cache, folder)])),
    PATH: [launch.env.PATH, ...installedBySetup].join(delimiter),
    HOME: slot.home,
    ...sandbox.variablesFor(policy),
    // Java takes the home folder from the system's list of users, not from HOME.
    _JAVA_OPTIONS: `-Duser.home="${slot.home}"`,
  };
  return { argv: sandbox.wrap(policy, launch.argv), cwd: launch.cwd, env };
}

/** Why commands cannot be confined on this machine, found by confining one. */
export async function sandboxProblem(): Promise<string | undefined> {
  const sandbox = SANDBOXES[process.platform];
  if (!sandbox) return NO_SANDBOX;
  const tmp = await realpath(await mkdtemp(join(tmpdir(), 'fieldwork-')));
  try {
    const policy = { rules: rulesFrom([['read', sandbox.system]]), network: false, cwd: '/', tmp };
    const argv = sandbox.wrap(policy, ['/bin/sh', '-c', ':']);
    const launch = { argv, cwd: '/', env: { PATH: process.env.PATH ?? '' } };
    const { status, output } = await runProcess(launch, 20, new AbortController().signal);
    return status === 0
      ? undefined
      : `The sandbox does not start (${output.trim() || 'no answer'}). ${sandbox.advise(output)}`;
  } finally {
    await remove(tmp);
  }
}
