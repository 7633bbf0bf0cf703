import { expect, test } from 'vitest';
import { parse } from '../../contracts/bad-input.js';
import { listMergeOrder, partKey } from '../../contracts/merge-order.js';
import { workspace } from '../../contracts/workspace.js';

const parts = [
  { name: 'migration', paths: 'migrations/**' },
  { name: 'storage', paths: 'storage/**' },
];

function read({ schemas, store, ...more }) {
  const repos = [
    { name: 'schemas', url: 'a', ...schemas },
    { name: 'store', url: 'b', ...store },
  ];
  return parse(workspace, { name: 'pipeline', repos, ...more }, 'file');
}

test.each([
  [{ store: { parts } }, 'schemas store/migration store/storage store'],
  [{ store: { parts }, order: ['store/migration'] }, 'store/migration schemas store/storage store'],
  [{ store: { parts }, order: ['store', 'schemas'] }, 'store/migration store/storage store schemas'],
  [{ store: { parts: [{ name: 'code' }, parts[0]] } }, 'schemas store/code store/migration'],
])('%j is merged as %s', (settings, order) => {
  expect(listMergeOrder(read(settings)).map(partKey).join(' ')).toBe(order);
});

test.each([
  [{ store: { parts }, order: ['store/migrations'] }, 'order[0]: "store/migrations" is no repository or part. Did you'],
  [{ order: ['store', 'store'] }, 'order[1]: "store" is there twice'],
  [{ store: { parts }, order: ['store/storage', 'store/migration'] }, 'keep them as they are listed'],
  [{ store: { needs: 'schema' } }, 'repos[1].needs[0]: there is no repository "schema". Did you mean "schemas"?'],
  [{ store: { needs: 'store' } }, 'cannot need itself'],
  [{ schemas: { needs: 'store' } }, 'store must be merged first. Put it before schemas in "repos".'],
  [{ store: { needs: 'schemas' }, order: ['store'] }, 'schemas must be merged first. Put it before store in "order".'],
  [{ store: { parts: [{ name: 'a' }, { name: 'b' }] } }, 'give "paths" to all parts but one'],
  [{ store: { parts: [{ ...parts[0], checks: 'lint' }] } }, 'store has no check "lint"'],
  [{ store: { readOnly: true, forge: 'github' } }, 'a patch is no pull request'],
  [{ store: { branch: 'main' } }, 'needs {run} in it'],
  [{ store: { branch: 'a b/{run}' } }, 'is not the name of a branch'],
  [{ store: { title: '{tiket}' } }, '{tiket} stands for nothing. Did you mean "ticket"?'],
  [{ store: { changelog: '../CHANGELOG.md' } }, 'write a path within the repository'],
  [{ gates: [{ action: 'block', until: '04/01/2027' }] }, 'write a date with the year first'],
  [{ store: { name: 'Schemas' } }, '"Schemas" is used twice'],
  [{ outside: [{ name: 'BI', reads: 'stor' }] }, 'outside[0]: there is no repository "stor"'],
])('%j is refused', (settings, message) => {
  expect(() => read(settings)).toThrow(message);
});
