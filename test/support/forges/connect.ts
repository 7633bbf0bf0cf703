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

/** The forge of a repository as a workspace file would name it. */
export function forgeAt(url, forge, token) {
  const [repo] = workspace.parse({ name: 'shop', repos: [{ name: 'shop', url, forge }] }).repos;
  return connectForge(repo, { [`${repo.forge?.kind}_TOKEN`.toUpperCase()]: token });
}

/** A mock that lasts as long as the test whose context is given, and the forge that talks to it. */
export async function mocked(kind, { onTestFinished }, token = TOKEN) {
  const mock = await { github: mockGitHub, gitlab: mockGitLab }[kind]();
  onTestFinished(mock.stop);
  return { mock, forge: forgeAt(mock.url, kind, token) };
}
