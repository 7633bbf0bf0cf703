import { connectForge } from '../../../activities/forge/index.js';
import { workspace } from '../../../contracts/workspace.js';
import { mockGitHub } from './github.js';
import { mockGitLab } from './gitlab.js';
import { TOKEN } from './server.js';

export const PROPOSAL = {
  branch: 'fieldwork/add-tip',
  base: 'main',
  title: 'Add tip to orders',
  body: 'The body.',
  draft: false,
  labels: [],
  reviewers: [],
};

export const repoAt = (url, forge) => workspace.parse({ name: 'shop', repos: [{ name: 'shop', url, forge }] }).repos[0];

/** The forge of a repository as a workspace file would name it, for a worker with that token or those variables. */
export function forgeAt(url, forge, token) {
  const repo = repoAt(url, forge);
  return connectForge(repo, typeof token === 'object' ? token : { [`${repo.forge?.kind}_TOKEN`.toUpperCase()]: token });
}

/** A mock that lasts as long as the test whose context is given, and the forge that talks to it. */
export async function mocked(kind, { onTestFinished }, token = TOKEN, options = {}) {
  const mock = await { github: mockGitHub, gitlab: mockGitLab }[kind](options);
  onTestFinished(mock.stop);
  return { mock, forge: forgeAt(mock.url, kind, token) };
}
