import { describe, expect, it } from 'vitest';
import { findReviewers } from '../../../activities/forge/index.js';
import { makeTree } from '../../support/repos.js';

const FILES = {
  github: [
    `\ufeff# A comment\r
* @all\r
*.sql @sql a@example.invalid # and not @this
/models/ @acme/models
/models/legacy
docs/* @docs
logs @logs
my\\ notes/(old)/ @notes
!README.md @never
[ab].txt @never
`,
    {
      '.env': ['all'],
      'deep/a.sql': ['sql'],
      'models/deep/a.sql': ['acme/models'],
      'other/models/a.py': ['all'],
      'models/legacy/a.sql': [],
      'docs/a.md': ['docs'],
      'docs/deep/a.md': ['all'],
      'deep/docs/a.md': ['all'],
      'deep/logs/today/a': ['logs'],
      'my notes/(old)/a': ['notes'],
      'README.md': ['all'],
      'a.txt': ['all'],
    },
  ],
  gitlab: [
    `* @all
!*.lock
/uv.lock @never
[Data][2] @acme/data/core
models/
models/secret.sql @ann @@maintainer
^[Docs]
docs @never
*.md @docs
[data]
seeds/*.csv @bob
`,
    {
      'uv.lock': [],
      'deep/models/a.sql': ['all', 'acme/data/core'],
      'models/secret.sql': ['all', 'ann'],
      'models/a.md': ['all', 'acme/data/core', 'docs'],
      'models/seeds/a.csv': ['all', 'bob'],
      'docs/a.txt': ['all'],
    },
  ],
  gitea: [
    `.*\\\\.sql @sql # and not @this
models/.* acme/models
!(models|docs)/.* @rest
*.md @never
`,
    { 'models/a.sql': ['sql', 'acme/models'], 'docs/asql': [], 'deep/models/a.md': ['rest'] },
  ],
};

describe.each(Object.keys(FILES))('CODEOWNERS on %s', (kind) => {
  const [text, owners] = FILES[kind];
  const tree = makeTree({ CODEOWNERS: text });
  it.each(Object.entries(owners))('gives %s to %j', async (path, expected) => {
    expect(await findReviewers(tree, [path], kind)).toEqual(expected);
  });
});

it("reads the first of the forge's own locations, and names each owner once", async () => {
  const tree = makeTree({
    '.github/CODEOWNERS': '* @hub',
    'docs/CODEOWNERS': '* @docs',
    '.gitlab/CODEOWNERS': '* @lab',
  });
  expect(await findReviewers(tree, ['a', 'b'], 'github')).toEqual(['hub']);
  expect(await findReviewers(tree, ['a', 'b'], 'gitlab')).toEqual(['docs']);
  expect(await findReviewers(makeTree({ '.github/CODEOWNERS': '* @hub' }), ['a'], 'gitea')).toEqual([]);
});

it('gives up on a pattern that backtracks without end', async () => {
  expect(await findReviewers(makeTree({ CODEOWNERS: '(a+)+b @ann' }), ['a'.repeat(60)], 'gitea')).toEqual([]);
});
