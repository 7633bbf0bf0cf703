import { cutExcerpt, runCommand, sandboxProblem } from '../../activities/checks/index.js';
import { markFolder } from '../../activities/store/format.js';
import { openWorkspace } from '../../activities/workspace/index.js';
import { BadInput } from '../../contracts/bad-input.js';
import { readSettings } from '../../contracts/settings.js';
import type { Repo } from '../../contracts/workspace.js';
import type { Written } from './write.js';

/** How one check did on the base. */
export interface Trial {
  repo: string;
  check: string;
  outcome: 'works' | 'fails' | 'not-run';
  seconds: number;
  /** The telling lines of its log, or of its set-up's. */
  excerpt?: string;
}

export const canConfine = async () => readSettings(process.env).sandbox && !(await sandboxProblem());

/** The repository and all that it needs, which come before it in the file. */
function listWithUpstream(repo: Repo, all: Repo[]): Repo[] {
  const names = new Set([repo.name]);
  for (const each of all.toReversed()) if (names.has(each.name)) for (const need of each.needs) names.add(need.repo);
  return all.filter(({ name }) => names.has(name));
}

/**
 * Runs every check on its base as a run would: in the sandbox, after set-up and the links. What set-up makes is kept
 * where the first run finds it. Each repository is tried apart, so that one's broken set-up does not hide the others.
 */
export async function* tryChecks(written: Written, signal: AbortSignal): AsyncGenerator<Trial> {
  const { workspace, folder, home } = await openWorkspace(written.out);
  await markFolder(home);
  const sandbox = await canConfine();
  for (const repo of workspace.repos) {
    const repos = listWithUpstream(repo, workspace.repos);
    const bases = written.trees.filter((tree) => repos.some(({ name }) => name === tree.repo));
    const links = repos.flatMap(({ name, needs }) =>
      needs.flatMap(({ link }) => (link ? { repo: name, command: link } : [])),
    );
    const context = { workspace, folder, home, sandbox, bases, trees: bases, links, decisions: {}, signal };
    let isSetUp = true;
    const proposed = written.repos.find(({ name }) => name === repo.name)?.checks ?? [];
    // The loop also visits the fallbacks that it adds.
    const checks = [...repo.checks];
    for (const check of checks) {
      const began = Date.now();
      const report = (outcome: Trial['outcome'], excerpt?: string): Trial => ({
        repo: repo.name,
        check: check.name,
        outcome,
        seconds: Math.round((Date.now() - began) / 1000),
        excerpt,
      });
      try {
        const run = isSetUp && (await runCommand(context, check, { repo: repo.name }));
        const fallback = proposed.find(({ name }) => name === check.name)?.fallback;
        if (run && !run.passed && fallback) checks.push({ ...check, ...fallback });
        yield run ? (run.passed ? report('works') : report('fails', cutExcerpt(run.log))) : report('not-run');
      } catch (error) {
        if (!(error instanceof BadInput)) throw error;
        isSetUp = false;
        yield report('not-run', error.message);
      }
    }
  }
}
