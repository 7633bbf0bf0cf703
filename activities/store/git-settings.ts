/** The user's credentials and proxies still apply; what would run their programs or alter bytes does not. */
export const CONFIG = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.autocrlf=false',
  'core.attributesFile=/dev/null',
  'core.quotePath=false',
  'color.ui=never',
  'commit.gpgsign=false',
  'push.gpgsign=false',
  'push.followTags=false',
  // A remote that takes no options refuses the push, and GitLab's can open a merge request.
  'push.pushOption=',
  'log.showSignature=false',
  'i18n.logOutputEncoding=UTF-8',
  'diff.noprefix=false',
  'diff.suppressBlankEmpty=false',
  'grep.column=false',
  'submodule.recurse=false',
  // The private git directories are bare, and are named by `-C`, which `explicit` refuses.
  'safe.bareRepository=all',
  // A pack lands whole or not at all; loose objects from a killed fetch could leave a commit without its files.
  'fetch.unpackLimit=1',
  'gc.auto=0',
  'maintenance.auto=false',
];

/** A command that is started from a hook or an alias inherits these, and they are about that other repository. */
const LOCATES_A_REPOSITORY =
  /^GIT_(DIR|(IMPLICIT_)?WORK_TREE|(INDEX|GRAFT|SHALLOW)_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|COMMON_DIR|NAMESPACE|PREFIX)$/;
const OVERRIDES_FLAGS = /^GIT_(DIFF_OPTS|DEFAULT_HASH|\w+_PATHSPECS)$/;

export function gitEnvironment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !LOCATES_A_REPOSITORY.test(name) && !OVERRIDES_FLAGS.test(name),
  );
  return { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: '0', GIT_LFS_SKIP_SMUDGE: '1', LC_ALL: 'C' };
}
