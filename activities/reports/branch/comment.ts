import { BadInput } from '../../../contracts/bad-input.js';
import type { Repo } from '../../../contracts/workspace.js';
import { ForgeError } from '../../forge/driver/error.js';
import { connectForge } from '../../forge/index.js';

/**
 * Keeps the answer in one comment on a pull request, which is given by its number or its branch. Gives the reason if it
 * cannot: a forge that is down, or a token that may only read, must not hide the answer.
 */
export async function keepAnswer(
  repo: Repo,
  env: NodeJS.ProcessEnv,
  pull: number | string,
  markdown: string,
): Promise<string | undefined> {
  const refuse = (cause: string) => `No comment was written in ${repo.name}: ${cause}`;
  try {
    const forge = connectForge(repo, env);
    if (!forge) return refuse('the workspace names no "forge" for it.');
    const number = typeof pull === 'number' ? pull : (await forge.findPullRequest(pull))?.number;
    if (!number) return refuse(`${pull} has no open pull request.`);
    await forge.keepComment(number, 'review-branch', markdown);
    return undefined;
  } catch (error) {
    if (error instanceof ForgeError || error instanceof BadInput) return refuse(error.message);
    throw error;
  }
}
