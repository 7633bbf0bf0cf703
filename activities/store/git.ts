import { AsyncLocalStorage } from 'node:async_hooks';
import { resolve } from 'node:path';
import { CONFIG, gitEnvironment } from './git-settings.js';
import { type Launch, launch } from './launcher.js';
import { withLogin } from './logins.js';

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  /** More settings, each as `name=value`. */
  config?: string[];
  /** Exit statuses besides 0 that are answers, such as 1 from `grep`. */
  allow?: number[];
  /** By default, the one given to `withGitSignal`. */
  signal?: AbortSignal;
}

/** What git, SSH and the forges say when they have been reached, and will not have it. */
const REFUSED =
  /\[remote rejected\]|Authentication failed|could not read (Username|Password)|Permission denied \(|Permission to .* denied|Host key verification failed|repository .*not found|could not be found|does not appear to be a git repository|not allowed to push|returned error: 40[134]|dubious ownership|Unable to find remote helper/i;

/** What they say when the other side cannot be reached, breaks off, or is out of order. */
const DOWN =
  /Could not resolve (host|proxy)|Connection (refused|reset|closed)|(Failed|unable) to connect|No route to host|Network is unreachable|timed out|was silent|Broken pipe|Empty reply|early EOF|unexpected disconnect|hung up unexpectedly|non-properly terminated|SSL_ERROR_SYSCALL|SSL certificate problem|certificate verification failed|Could not read from remote repository/i;
const OUT_OF_ORDER =
  /(returned error:|RPC failed; HTTP) (408|429|5\d\d)|\[remote rejected\].*\(Internal Server Error\)/i;
/** Such as a push that is too large. Git goes on to say that the remote hung up. */
const HTTP_REFUSAL = /RPC failed; HTTP 4\d\d/;

export class GitError extends Error {
  override readonly name = 'GitError';
  /** Trying again cannot help until a person mends the cause. */
  readonly final = (REFUSED.test(this.message) || HTTP_REFUSAL.test(this.message)) && !OUT_OF_ORDER.test(this.message);
  /** The remote, if it is down. */
  awaited?: string;
  /** It has never answered this machine. */
  isFirstContact = false;
}

function classifyTransfer(error: GitError): GitError {
  const isDown = !error.final && (DOWN.test(error.message) || OUT_OF_ORDER.test(error.message));
  return isDown ? Object.assign(error, { awaited: 'a git remote' }) : error;
}

/** The commands that talk to another repository, each with the flags that make it tell of its progress. */
const TRANSFERS: Record<string, string[]> = { fetch: ['--progress'], push: ['--progress'], 'ls-remote': [] };
const PROGRESS = /^(remote: )?([A-Z][\w ]+: +\d+(%|, done|\s*$)|Total \d|Delta compression)/;

/** Git has no time limit over SSH. A transfer may rightly take an hour, so the limit is on silence. */
export const SILENT_SECONDS = 120;

/**
 * Runs its arguments beside a shell that ends the process group, SSH and all, if descriptor 3 closes before a line has
 * come. The system closes it when the worker dies. On SIGTERM git removes its lock files, which SIGKILL would leave.
 */
const TETHER = '( (read -r _ <&3 || kill -TERM 0) >/dev/null 2>&1 & ); exec "$@" 3<&-';

const signals = new AsyncLocalStorage<AbortSignal>();

/** Ends every git call that `work` makes when `signal` aborts. */
export const withGitSignal = <Value>(signal: AbortSignal, work: () => Value) => signals.run(signal, work);

export const withoutCredentials = (message: string) => message.replace(/(\b[a-z][\w+]*:\/\/)[^/\s]+@/gi, '$1');

async function transfer(command: string, { argv, ...rest }: Launch, signal: AbortSignal | undefined) {
  const stalled = new AbortController();
  const silence = setTimeout(() => stalled.abort(), SILENT_SECONDS * 1000);
  try {
    const { errors, ...end } = await launch(
      { ...rest, argv: ['/bin/sh', '-c', TETHER, 'sh', ...argv], isTethered: true },
      AbortSignal.any(signal ? [signal, stalled.signal] : [stalled.signal]),
      () => silence.refresh(),
    );
    const lines = errors.split(/[\r\n]+/).filter((line) => !PROGRESS.test(line));
    return { ...end, errors: lines.join('\n') };
  } catch (error) {
    if (!stalled.signal.aborted) throw error;
    throw classifyTransfer(new GitError(`git ${command}: the remote was silent for ${SILENT_SECONDS} seconds.`));
  } finally {
    clearTimeout(silence);
  }
}

/** Runs git in the repository at `dir`, and returns what it printed. */
export async function gitBytes(dir: string, [command = '', ...args]: string[], options: GitOptions = {}) {
  const { signal = signals.getStore(), config = [], env, input } = options;
  signal?.throwIfAborted();
  const start = (more: string[] = []) => [
    'git',
    '-C',
    resolve(dir),
    ...[...CONFIG, ...config, ...more].flatMap((setting) => ['-c', setting]),
    command,
  ];
  const progress = TRANSFERS[command];
  // A quiet fetch says nothing while it receives, whatever else it is told.
  const audible = args.filter((arg) => arg !== '-q' && arg !== '--quiet');
  const given = { env: { ...gitEnvironment(), ...env }, input };
  const ending = progress
    ? withLogin(args, (login) => {
        const argv = [...start(login.config), ...progress, ...audible];
        return transfer(command, { argv, env: { ...given.env, ...login.env }, input }, signal);
      })
    : launch({ ...given, argv: [...start(), ...args] }, signal);
  const { output, errors, status } = await ending.finally(() => signal?.throwIfAborted());
  if (status === 0 || options.allow?.includes(status ?? -1)) return output;
  const error = new GitError(
    withoutCredentials(`git ${command}: ${errors.trim() || output.toString().trim() || `status ${status}`}`),
  );
  throw progress ? classifyTransfer(error) : error;
}

/** As `gitBytes`, as text without its last line break. */
export async function git(dir: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(dir, args, options)).toString().replace(/\n$/, '');
}

/** A path in C's quotes, as `fast-import` and the list of alternates take any path. */
export function quoted(path: string | Buffer): string {
  const octal = (byte: string) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  const bytes = Buffer.from(path).toString('latin1');
  return `"${bytes.replace(/[^ -~]|["\\]/g, octal)}"`;
}
