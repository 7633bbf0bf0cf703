import { z } from 'zod';
import { checkKey } from '../../contracts/result.js';
import { cutExcerpt, runCommand } from '../checks/index.js';
import { buildCommandContext, getCommand } from '../commands/context.js';
import { runGenerators } from '../commands/generators.js';
import { namedChecks } from '../commands/plan.js';
import { ToolError, tool } from './tool.js';

export const check = tool(
  'check',
  "Runs the generators and one named check on your edits. It may fail for work that is not yet done in others' files.",
  z.object({ name: z.string().describe('As listed under Repositories.') }),
  async ({ run, work }, { name }) => {
    const checks = namedChecks(run);
    const ref = checks.find((each) => checkKey(each) === name);
    if (!ref)
      throw new ToolError(`There is no check "${name}". The checks are: ${checks.map(checkKey).join(', ') || 'none'}.`);
    // What the generators write here is thrown away: generated files have no owner.
    let { commits } = work;
    for (const repo of run.snapshot.workspace.repos) {
      const generated = await runGenerators(run, repo, commits);
      commits = generated.commits;
      const failed = generated.runs.find(({ done }) => !done.passed);
      if (failed) return `The generator of ${repo.name} failed:\n${cutExcerpt(failed.done.log)}`;
    }
    const { passed, log } = await runCommand(await buildCommandContext(run, commits), getCommand(run, ref), {
      repo: ref.repo || undefined,
    });
    return passed ? 'Passed.' : `Failed:\n${cutExcerpt(log)}`;
  },
);
