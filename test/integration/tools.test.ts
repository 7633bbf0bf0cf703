import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../support/endpoint.js';
import { commit, git } from '../support/repos.js';
import { agreeable, isReader } from '../support/scripts.js';
import { editWorkspace, serve } from '../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../support/visits.js';

/** The warehouse alone, whose one specialist makes `calls` and then takes the draft as it is. */
async function runWith(calls, settings, prepare) {
  const file = makeVisits(settings);
  editWorkspace(file, ({ repos }) => repos.shift());
  const dir = join(file, '../warehouse');
  prepare(dir);
  const service = await serve(file, {
    script: (request) => (isReader(request) || request.turn ? agreeable(request) : calls(dir)),
  });
  const result = await service.run(ADD_CAMPAIGN);
  return { service, result, dir, answers: service.requests[1].results };
}

const DRAFTED = ['docs/visits.md', 'models/fct_visits.sql', 'models/stg_visits.sql', 'tables/raw_visits.sql'].map(
  (path) => `warehouse/${path}`,
);

test('no tool leaves the tracked tree, or changes what judges it', async () => {
  const PRIVATE = 'Not for models.';
  const outside = [
    ...[
      '../private/notes.txt',
      'linked/notes.txt',
      'linked',
      'models/../../private/notes.txt',
      '..\\private\\notes.txt',
    ],
    ...[
      '.git/config',
      '.GIT/config',
      '.git./config',
      'GIT~1/config',
      '.g\u200cit/config',
      'vendored',
      'vendored/a.sql',
    ],
    `${'long'.repeat(70)}.sql`,
  ].map((path) => `warehouse/${path}`);
  const judges = [
    ...['.github/workflows/ci.yml', '.GitHub/workflows/new.yml', '.gitlab-ci.yml', 'fieldwork.yaml', 'CODEOWNERS'],
    ...['lint.sh', 'LINT.sh', 'tools/real.sh', 'tools/deep.sh', 'rules/a.txt', 'rules/new.txt', 'gen/a.txt'],
  ].map((path) => `warehouse/${path}`);
  const clashes = ['models', 'Models/new.sql', 'model\u017f/new.sql', 'docs/visits.md/a', ''].map(
    (path) => `warehouse/${path}`,
  );
  const changing = (path) => [
    call('create', { path, content: 'x' }),
    call('replace', { path, old: 'true', new: 'x' }),
    call('delete', { path }),
  ];
  const looking = (path) => [
    call('search', { text: 'models.', path }),
    call('use_tool', { name: 'history', arguments: { path } }),
  ];
  const refused = (dir) => [
    ...[...outside, join(dir, '../private/notes.txt')].flatMap((path) => [call('read', { path }), ...changing(path)]),
    call('read', { path: 'warehouse/untracked.txt' }),
    ...[...judges, ...clashes].flatMap(changing),
  ];
  const tracked = ['.github/workflows/ci.yml', 'lint.sh', 'tools/real.sh', 'tools/deep.sh', 'rules/a.txt', 'gen/a.txt'];
  const settings = {
    beside: { 'private/notes.txt': PRIVATE },
    files: {
      warehouse: {
        ...Object.fromEntries(tracked.map((path) => [path, 'true\n'])),
        '.gitignore': 'untracked.txt\n',
        'untracked.txt': PRIVATE,
      },
    },
    warehouse: {
      checks: [{ name: 'lint', run: 'sh -e lint.sh && sh linked.sh && sh bin/deep.sh' }],
      generate: [{ inputs: ['nothing/**'], outputs: ['gen/**'] }],
      protect: ['rules'],
    },
  };

  const { service, result, dir, answers } = await runWith(
    (dir) => [...refused(dir), ...outside.flatMap(looking), call('search', { text: 'for models' })],
    settings,
    (dir) => {
      for (const [link, target] of Object.entries({ linked: '../private', 'linked.sh': 'tools/real.sh', bin: 'tools' }))
        symlinkSync(target, join(dir, link));
      commit(dir, {});
      git(dir, 'update-index', '--add', '--cacheinfo', `160000,${git(dir, 'rev-parse', 'HEAD')},vendored`);
      git(dir, 'commit', '-qm', 'Add a submodule');
    },
  );

  expect(refused(dir).filter((_, index) => !answers[index].startsWith('Error: '))).toEqual([]);
  expect(answers.join()).not.toContain(PRIVATE);
  expect(service.changed(result)).toEqual(DRAFTED);
  expect(readFileSync(join(dir, '../private/notes.txt'), 'utf8')).toBe(PRIVATE);
});

test('an edit changes only its own bytes, whatever the file and its name', async () => {
  const untidy = (word) => Buffer.from(`\xef\xbb\xbf# caf\xe9\r\n\t${word}\n\tlast`, 'latin1');
  const [spaced, accented, again] = ['my notes/a "b".txt', 'résumé/é.txt', 'again.sh'];
  // Git on a Mac stores every name composed, so there the model's spelling is the other one.
  const [stored, written] = process.platform === 'darwin' ? ['NFC', 'NFD'] : ['NFD', 'NFC'];
  const at = (path) => `warehouse/${path.normalize(written)}`;
  const paths = [spaced, accented, again].map((path) => path.normalize(stored));

  const { result, dir, answers } = await runWith(
    () => [
      call('read', { path: at(accented) }),
      ...[spaced, accented].map((path) => call('replace', { path: at(path), old: 'old', new: 'new' })),
      call('delete', { path: at(again) }),
      call('create', { path: at(again), content: '# caf\ufffd\n\tnew\n\tlast' }),
      call('create', { path: at('résumé/new.txt'), content: 'new' }),
    ],
    { files: { warehouse: Object.fromEntries(paths.map((path) => [path, untidy('old')])) } },
    (dir) => {
      for (const path of paths) chmodSync(join(dir, path), 0o755);
      commit(dir, {});
    },
  );

  expect(answers[0]).toBe('1|# caf\ufffd\n2|\told\n3|\tlast');
  const [{ branch }] = result.repos;
  for (const path of paths) {
    expect(execFileSync('git', ['-C', dir, 'show', `${branch}:${path}`])).toEqual(untidy('new'));
    expect(git(dir, 'ls-tree', branch, path)).toMatch(/^100755/);
  }
  expect(git(dir, 'show', `${branch}:${'résumé/new.txt'.normalize(stored)}`)).toBe('new');
});
