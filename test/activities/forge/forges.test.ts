import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { openAccount } from '../../../activities/forge/driver/account.js';
import { createHttp } from '../../../activities/forge/driver/http.js';
import { FORGES } from '../../../activities/forge/forges/index.js';
import { FORGE_KINDS } from '../../../contracts/workspace.js';

const CALLS = [
  ...['account', 'reach', 'find', 'get', 'open', 'update', 'retarget', 'askReviewers', 'describe'],
  ...['listComments', 'canWrite', 'comment', 'editComment', 'statuses'],
];

it('has each forge in its folder, in the list, in the contract and in the published schema', () => {
  const kinds = FORGE_KINDS.toSorted();
  const files = readdirSync('activities/forge/forges').filter((name) => name !== 'index.ts');
  expect(files.map((name) => name.replace(/\.ts$/, '')).sort()).toEqual(kinds);
  expect(Object.keys(FORGES).sort()).toEqual(kinds);
  expect(readFileSync('schemas/workspace.json', 'utf8').replace(/\s/g, '')).toContain(JSON.stringify(FORGE_KINDS));
});

describe.each(Object.entries(FORGES))('%s', (kind, provider) => {
  it('makes every call of a driver', () => {
    const { api, project } = provider.locate('https://forge.example', ['team', 'shop']);
    expect(project).toBe('team/shop');
    const driver = provider.connect(createHttp(provider, api, {}, openAccount(provider)), project);
    expect(CALLS.filter((call) => typeof driver[call] !== 'function')).toEqual([]);
  });

  it('finds the owners of a path', () => {
    expect(provider.codeOwnersPaths).toContain('CODEOWNERS');
    const findOwners = provider.parseCodeOwners(['orders @ann']);
    expect([findOwners('orders'), findOwners('refunds')]).toEqual([['@ann'], []]);
  });

  it('is in the manual, with its token', () => {
    expect(readFileSync('docs/pull-requests.md', 'utf8')).toContain(`| \`${kind}\` | \`${provider.tokenVariable}\` |`);
  });
});
