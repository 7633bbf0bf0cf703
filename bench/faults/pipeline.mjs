import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { call } from '../../test/support/endpoint.js';
import { agreeable, finish } from '../../test/support/scripts.js';

const FILES = {
  tracker: {
    'proto/trips.proto': 'syntax = "proto3";\n\nmessage Trip {\n  string trip_id = 1;\n  string origin = 2;\n}\n',
    'src/trips.py':
      'def read_trip(row):\n    return {\n        "trip_id": row["trip_id"],\n        "origin": row["origin"],\n    }\n',
  },
  warehouse: {
    'tables/raw_trips.sql': 'CREATE TABLE raw_trips (\n  trip_id TEXT,\n  origin TEXT\n);\n',
    'models/stg_trips.sql': 'SELECT\n  trip_id,\n  origin\nFROM raw_trips\n',
  },
};

export const REPOS = Object.keys(FILES);

const REQUEST = {
  template: 'field-onboarding',
  entity: 'trips',
  like: 'origin',
  fields: [{ name: 'route', type: 'string' }],
};

/** A model that takes the draft and makes one edit of its own, so that a lost or doubled turn shows in the tree. */
export function reply(request) {
  const path = 'tracker/src/trips.py';
  if (!request.sites.some(({ file }) => file === path) || request.specialist === 'review') return agreeable(request);
  if (request.turn > 0) return [finish(request)];
  return [call('replace', { path, old: 'def read_trip', new: '# A route may be missing.\ndef read_trip' })];
}

export const git = (dir, ...args) =>
  execFileSync('git', ['-C', dir, '-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid', ...args], {
    encoding: 'utf8',
  }).trim();

function write(path, content, mode) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
}

const script = (path, lines) => write(path, `#!/bin/sh\n${lines}\n`, 0o755);

export const holdIn = (folder) => `'${join(folder, 'bin/hold')}'`;

/**
 * Lays out two remotes and a workspace in `folder`. Git, the checks and the remotes' hooks each call `hold`, which puts
 * a file named after the moment and the machine in `held/` and waits until that is removed.
 */
export function layOut(folder, forges, { holdCheck, hasStore }) {
  const hold = holdIn(folder);
  mkdirSync(join(folder, 'held'));
  script(
    join(folder, 'bin/hold'),
    `f="${folder}/held/$1.$$.$MACHINE"; : >"$f"; while [ -e "$f" ]; do sleep 0.05; done`,
  );
  const realGit = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  // A commit is held when git has been given its first bytes and not yet its last.
  script(
    join(folder, 'bin/git'),
    `case " $* " in *" fast-import "*)
      { dd bs=1 count=200 2>/dev/null; ${hold} commit; cat; } | '${realGit}' "$@"; exit ;;
    esac
    exec '${realGit}' "$@"`,
  );

  /** The first comes with the refs locked and not yet moved, the second before the pusher hears of success. */
  function holdPushes(remote, locked, landed) {
    script(join(remote, 'hooks/reference-transaction'), `[ "$1" != prepared ] || ${hold} ${locked}`);
    script(join(remote, 'hooks/post-receive'), `${hold} ${landed}`);
  }

  const store = hasStore ? join(folder, 'store.git') : undefined;
  if (store) {
    git(folder, 'init', '-q', '--bare', store);
    holdPushes(store, 'store', 'stored');
  }
  const repos = REPOS.map((name) => {
    const [checkout, remote] = [join(folder, name), join(folder, `${name}.git`)];
    for (const [path, content] of Object.entries(FILES[name])) write(join(checkout, path), content);
    git(checkout, 'init', '-q', '-b', 'main');
    git(checkout, 'add', '-A');
    git(checkout, 'commit', '-q', '--no-gpg-sign', '-m', 'Start');
    git(folder, 'clone', '-q', '--bare', '-c', 'core.logAllRefUpdates=always', checkout, remote);
    holdPushes(remote, 'push', 'pushed');
    return {
      name,
      url: `file://${remote}`,
      checks: [{ name: 'build', run: `${holdCheck(folder)} && grep -rq origin .` }],
      forge: { kind: 'github', api: `${forges[name].origin}/api/v3`, project: 'acme/shop' },
    };
  });
  write(
    join(folder, 'fieldwork.yaml'),
    stringify({ name: 'trips', store: store && `file://${store}`, repos, specialists: 'all' }),
  );
  write(join(folder, 'request.json'), JSON.stringify(REQUEST));
}
