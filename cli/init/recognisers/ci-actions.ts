import picomatch from 'picomatch';
import { z } from 'zod';
import { listOf } from '../../../contracts/bad-input.js';
import { evaluateCondition, type Known } from './ci-conditions.js';

const words = listOf(z.coerce.string());

const trigger = z.object({
  types: words.optional(),
  branches: words.optional(),
  'branches-ignore': words.optional(),
  paths: z.unknown().optional(),
  'paths-ignore': z.unknown().optional(),
});

const job = z.object({
  name: z.coerce.string().optional(),
  if: z.coerce.string().optional(),
  needs: words.default([]),
  uses: z.string().optional(),
  environment: z.unknown().optional(),
  'continue-on-error': z.unknown().optional(),
  strategy: z.object({ matrix: z.unknown().optional() }).optional(),
});
type Job = z.output<typeof job>;

const workflow = z.object({
  name: z.string().optional(),
  on: z.union([
    listOf(z.string())
      .refine((events) => events.includes('pull_request'))
      .transform(() => trigger.parse({})),
    z.object({ pull_request: trigger.nullable() }).transform((events) => events.pull_request ?? {}),
  ]),
  jobs: z.record(z.string(), job),
});

/** Of the patterns that match, the last decides. */
function matchesBranch(patterns: string[], branch: string): boolean {
  const last = patterns.findLast((pattern) => pattern && picomatch.isMatch(branch, pattern.replace(/^!(?=.)/, '')));
  return last !== undefined && !last.startsWith('!');
}

/** A filter on paths, or a wait for a label, leaves some pull requests with no report at all. */
function startsAlways({ types, branches, ...filters }: z.output<typeof trigger>, base: string): boolean {
  if (filters.paths || filters['paths-ignore'] || matchesBranch(filters['branches-ignore'] ?? [], base)) return false;
  const hearsPushes = !types || ['opened', 'synchronize'].every((type) => types.includes(type));
  return hearsPushes && (!branches || matchesBranch(branches, base));
}

const describeContext = (base: string): Known => ({
  'github.event_name': 'pull_request',
  'github.base_ref': base,
  'github.ref': 'refs/pull/1/merge',
  'github.actor': 'fieldwork',
  'github.repository': 'own',
  'github.event.pull_request.head.repo.full_name': 'own',
  ...Object.fromEntries(['true', 'always()', 'success()', '!cancelled()'].map((truth) => [truth, 'true'])),
});

/** The name that the forge shows, with `*` for what a matrix or a called workflow fills in. */
function nameJob(id: string, { name = id, strategy, uses }: Job): string {
  const pattern = name.replace(/\$\{\{.*?\}\}/g, '*');
  return `${pattern}${strategy?.matrix && pattern === name ? ' (*)' : ''}${uses ? ' / *' : ''}`;
}

/** The jobs of a workflow of GitHub's or Gitea's Actions that report on every pull request into `base`. */
export function listActionsJobs(settings: unknown, base: string): { workflow?: string; name: string }[] {
  const { data } = workflow.safeParse(settings);
  if (!data || !startsAlways(data.on, base)) return [];
  const reporting = new Map<string, Job>();
  function runsAlways({ if: written = 'true', needs, environment }: Job): boolean {
    // `github.repository == 'owner/name'` cannot be told, though a comparison with the head's repository can.
    const condition = written
      .replace(/^\s*\$\{\{|\}\}\s*$/g, '')
      .replace(/github\.repository\s*[=!]=\s*'/g, "unknown == '");
    const followsSkipped = !/always\(\)|!cancelled\(\)/.test(condition) && needs.some((id) => !reporting.has(id));
    // An environment may wait for a person.
    return !environment && !followsSkipped && evaluateCondition(condition, describeContext(base)) === true;
  }
  for (let before = -1; before < reporting.size; ) {
    before = reporting.size;
    for (const [id, each] of Object.entries(data.jobs)) if (runsAlways(each)) reporting.set(id, each);
  }
  return [...reporting]
    .filter(([, each]) => !each['continue-on-error'])
    .map(([id, each]) => ({ workflow: data.name, name: nameJob(id, each) }))
    .filter(({ name }) => /[\p{L}\d]/u.test(name));
}
