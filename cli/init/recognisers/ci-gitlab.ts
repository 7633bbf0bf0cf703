import { z } from 'zod';
import { listOf } from '../../../contracts/bad-input.js';
import { type Answer, evaluateCondition, type Known } from './ci-conditions.js';

const table = z.record(z.string(), z.unknown());
const rule = z.looseObject({ if: z.string().optional(), when: z.string().optional() });
type Rule = z.output<typeof rule>;

/** `only` and `except` with variables or changes do not parse, and so leave their job out. */
const refs = z.union([
  listOf(z.string()),
  z.strictObject({ refs: z.array(z.string()) }).transform((each) => each.refs),
]);

const job = z.object({
  script: z.union([z.string(), z.array(z.unknown())]),
  rules: z.array(rule).optional(),
  only: refs.optional(),
  except: refs.default([]),
  when: z.string().optional(),
  allow_failure: z.unknown().optional(),
  parallel: z.unknown().optional(),
});

const file = z.looseObject({ workflow: z.object({ rules: z.array(rule).optional() }).optional() });

const DEEPEST_EXTENDS = 11;
const RUNS_BY_ITSELF = [undefined, 'on_success', 'always'];

/** A push to a merge request's branch can start either kind of pipeline. */
function listPipelines(base: string): { refs: string[]; known: Known }[] {
  const shared = {
    $CI_DEFAULT_BRANCH: base,
    $CI_COMMIT_TAG: null,
    $CI_COMMIT_REF_NAME: 'fieldwork/run',
    $CI_OPEN_MERGE_REQUESTS: '1',
  };
  const describe = (source: string, branch: string | null, request: string | null): Known => ({
    ...shared,
    $CI_PIPELINE_SOURCE: source,
    $CI_COMMIT_BRANCH: branch,
    $CI_MERGE_REQUEST_ID: request,
    $CI_MERGE_REQUEST_IID: request,
    $CI_MERGE_REQUEST_TARGET_BRANCH_NAME: request && base,
  });
  return [
    { refs: ['branches', 'pushes'], known: describe('push', 'fieldwork/run', null) },
    { refs: ['merge_requests'], known: describe('merge_request_event', null, '1') },
  ];
}

/** The first rule that matches decides. One that may or may not match must not be one that stops the job. */
function passesRules(rules: Rule[], known: Known, when?: string): boolean {
  for (const each of rules) {
    const holds = each.if ? evaluateCondition(each.if, known) : true;
    const matches: Answer = holds && (each.changes || each.exists) ? undefined : holds;
    const runs = RUNS_BY_ITSELF.includes(each.when ?? when) && !each.allow_failure;
    if (matches || (matches === undefined && !runs)) return runs;
  }
  return false;
}

/** A job with what it extends. Nothing if that lies in an included file, where it may have rules. */
function resolveJob(name: string, jobs: Record<string, unknown>, path: string[] = []): object | undefined {
  const own = table.safeParse(jobs[name]).data;
  if (!own || path.includes(name) || path.length > DEEPEST_EXTENDS) return undefined;
  const parents = [own.extends ?? []].flat().map((parent) => resolveJob(String(parent), jobs, [...path, name]));
  return parents.includes(undefined) ? undefined : Object.assign({}, ...parents, own);
}

/** The jobs of a `.gitlab-ci.yml` that report on every merge request into `base`, and count. */
export function listGitlabJobs(settings: unknown, base: string): string[] {
  const { data: jobs } = file.safeParse(settings);
  if (!jobs) return [];
  const gate = jobs.workflow?.rules;
  const pipelines = listPipelines(base).filter(({ known }) => !gate || passesRules(gate, known));
  return Object.keys(jobs).flatMap((name) => {
    const { data } = job.safeParse(name.startsWith('.') ? undefined : resolveJob(name, jobs));
    if (!data || data.allow_failure) return [];
    const { rules, when, except, only = gate ? ['branches', 'merge_requests'] : ['branches'] } = data;
    const runs = pipelines.some(({ refs: kinds, known }) => {
      if (rules) return passesRules(rules, known, when);
      const isExcepted = except.some((ref) => kinds.includes(ref) || ref.startsWith('/'));
      return RUNS_BY_ITSELF.includes(when) && only.some((ref) => kinds.includes(ref)) && !isExcepted;
    });
    return runs ? `${name}${data.parallel ? '*' : ''}` : [];
  });
}
