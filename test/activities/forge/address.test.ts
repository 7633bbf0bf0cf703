import { expect, it } from 'vitest';
import { resolveAddress } from '../../../activities/forge/address.js';
import { FORGES } from '../../../activities/forge/forges/index.js';
import { forgeAt } from '../../support/forges/connect.js';

it.each([
  ['https://github.com/acme/shop.git', { kind: 'github' }, 'https://api.github.com', 'acme/shop'],
  ['git@github.com:acme/shop.js.git', { kind: 'github' }, 'https://api.github.com', 'acme/shop.js'],
  ['ssh://git@ssh.github.com:443/acme/shop', { kind: 'github' }, 'https://api.github.com', 'acme/shop'],
  ['https://acme.ghe.com/acme/shop/', { kind: 'github' }, 'https://api.acme.ghe.com', 'acme/shop'],
  ['https://me:secret@git.example/acme/shop', { kind: 'github' }, 'https://git.example/api/v3', 'acme/shop'],
  ['git@git.example:acme/data/shop.git', { kind: 'gitlab' }, 'https://git.example/api/v4', 'acme/data/shop'],
  [
    'https://git.example/lab/acme/shop',
    { kind: 'gitlab', api: 'https://git.example/lab/api/v4/' },
    'https://git.example/lab/api/v4',
    'acme/shop',
  ],
  ['http://git.example:3000/tea/acme/shop.git', { kind: 'gitea' }, 'http://git.example:3000/tea/api/v1', 'acme/shop'],
  [
    '../shop',
    { kind: 'gitea', api: 'https://git.example/api/v1', project: 'a/b' },
    'https://git.example/api/v1',
    'a/b',
  ],
])('finds the API and the project of %s', (url, forge, api, project) => {
  expect(resolveAddress({ name: 'shop', url, forge }, FORGES[forge.kind])).toEqual({ api, project });
});

it('gives no forge to a repository that names none', () => {
  expect(forgeAt('../shop', undefined)).toBeUndefined();
});

it.each(['../acme/shop', 'file:///srv/acme/shop', 'C:/acme/shop'])('says what to write for the path %s', (url) => {
  expect(() => forgeAt(url, 'gitea')).toThrow(
    'Write forge: { kind: gitea, api: https://HOST/api/v1, project: OWNER/NAME }',
  );
});

it.each([{ api: 'https://me:secret@git.example/api/v1' }, { project: 'acme/../admin' }, { token: 'secret' }])(
  'refuses %j in the workspace file',
  (keys) => {
    expect(() => forgeAt('https://git.example/acme/shop', { kind: 'gitea', ...keys })).toThrow(Object.keys(keys)[0]);
  },
);
