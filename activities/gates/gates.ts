import { posix } from 'node:path';
import type { Step } from '../../contracts/activities.js';
import { BadInput, listOf } from '../../contracts/bad-input.js';
import { namesIn } from '../../contracts/request.js';
import type { Approval } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import { type Gate, gate } from '../../contracts/workspace.js';
import { excerptOf, runTrusted } from '../checks/index.js';
import { hash } from '../store/hash.js';
import { diffText } from '../store/tree.js';
import { clip } from '../text/clip.js';
import { matchesAny } from '../workspace/globs.js';
import { openWorkspace } from '../workspace/index.js';
import { parseYaml } from '../workspace/yaml.js';
import { entityKey, everyNameOf } from '../search/entities.js';
import { changedFilesOf, changesOf, type Run, repoOf, repository } from '../state/run.js';

/** Live incidents. When they cannot be read, nothing says that it is safe to go on. */
async function incidentGates({ live, signal }: Run): Promise<Gate[]> {
  const { incidents } = live.workspace;
  if (!incidents) return [];
  const { passed, log, stdout } = await runTrusted(live.folder, incidents, signal);
  try {
    if (!passed) throw new BadInput(excerptOf(log));
    return stdout.trim() ? parseYaml(listOf(gate), stdout, 'its output') : [];
  } catch (error) {
    return [{ action: 'block', reason: `The incidents command failed: ${(error as Error).message}` }];
  }
}

/** `exposed` is the version of a model's code that is about to meet credentials, if any is. */
export async function gatesThatHold(
  run: Run,
  exposed: string | undefined,
  commits = run.state.commits,
): Promise<Gate[]> {
  // Other work goes on from the last file that could be read. Gates must be those of now.
  run.live = await openWorkspace(run.live.file);
  const { request, sites } = run.state;
  const changed = await changedFilesOf(run, commits);
  const files = [
    ...sites.filter((site) => site.rank === 'edit' && site.origin === 'search' && site.outcome !== 'skipped'),
    ...changed,
  ];
  const { search } = run.template;
  const tables = search?.unit === 'entity' ? [search.follow, search.adds, 'to'] : [];
  const asked = ['entity', ...tables].flatMap((input) => namesIn(request, input));
  const entities = everyNameOf(run.live.workspace.repos, asked).map(entityKey);
  // A change to one entity edits the models of others, which have gates of their own.
  entities.push(...files.map(({ path }) => entityKey(posix.parse(path).name)));
  const isPersonal = request.fields?.some((field) => field.pii) ?? false;
  const now = Date.now();
  return [...run.live.workspace.gates, ...(await incidentGates(run))].filter(
    ({ entity, path, template, pii, credentials, from, until }) =>
      (!credentials || exposed !== undefined) &&
      (template ? template.includes(run.template.name) : !run.template.report) &&
      (!entity ||
        everyNameOf(run.live.workspace.repos, entity).some((name) =>
          entities.some((each) => each.includes(entityKey(name.split('.').at(-1) ?? name))),
        )) &&
      (!path || files.some((file) => matchesAny(path, file.path) || matchesAny(path, fileKey(file)))) &&
      (pii === undefined || pii === isPersonal) &&
      (!from || Date.parse(from) <= now) &&
      (!until || now < endOf(until)),
  );
}

/** A freeze until a day lasts through that day. */
const endOf = (until: string) => Date.parse(until) + (/^\d{4}-\d\d-\d\d$/.test(until) ? 86_400_000 : 0);

/** An approval is kept by these words, so they hold every condition. */
function reasonOf({ reason, entity, path, template, pii, credentials, from, until }: Gate, exposed?: string): string {
  const code = credentials && `credentials for a model's code, version ${exposed?.slice(0, 8)}`;
  const personal = pii !== undefined && `${pii ? '' : 'no '}personal data`;
  const scope = [entity, path, template, personal, code, from && `from ${from}`, until && `until ${until}`]
    .flat()
    .filter(Boolean);
  return scope.length ? `${reason} (${scope.join(', ')})` : reason;
}

/** What a run waits for goes into its memo, which is written again at every step. */
const LONGEST_PLAN = 100_000;

/** Asks for whichever of the reasons nobody has approved yet. */
export function approvalOf(run: Run, reasons: string[], plan?: string): Partial<Step> {
  const approved = run.state.approvals.filter((each) => each.approved).flatMap((each) => each.of);
  const left = [...new Set(reasons)].filter((reason) => !approved.includes(reason));
  const digest = hash([run.execution, left, plan, run.state.commits]);
  return left.length
    ? { waitingFor: { kind: 'approval', digest, reasons: left, plan: plan && clip(plan, LONGEST_PLAN) } }
    : {};
}

/** What the gates that hold call for: an ending, an approval or nothing. One who approves code is shown it. */
export async function applyGates(run: Run, gates: Gate[], exposed: string | undefined): Promise<Partial<Step>> {
  const reasons = (action: Gate['action']) =>
    gates.filter((each) => each.action === action).map((each) => reasonOf(each, exposed));
  const blocks = reasons('block');
  if (blocks.length) {
    const summary = `A gate blocks this run, so nothing was published: ${blocks.join('; ')}`;
    return { ending: { status: 'blocked', summary } };
  }
  if (!gates.some(({ credentials }) => credentials)) return approvalOf(run, reasons('approve'));
  const diffs = await Promise.all(changesOf(run).map(({ before, after }) => diffText(before, after)));
  return approvalOf(run, reasons('approve'), clip(diffs.join('\n'), 20_000, '"fieldwork diff" shows it all.'));
}

/** A push hands the code to whatever CI the remote has, and that has credentials. */
const reachesCi = (run: Run) =>
  changesOf(run).some(({ after: { repo } }) => {
    const { readOnly, forge } = repoOf(run, repo);
    return !readOnly && (forge || !repository(run, repo).isLocal);
  });

export async function readGates(run: Run, { dryRun }: { dryRun: boolean }): Promise<Partial<Step>> {
  const exposed = reachesCi(run) ? run.state.written : undefined;
  const gates = await gatesThatHold(run, exposed);
  const noted = { warn: '', ...(dryRun && { approve: 'Will need approval: ', block: 'Would be blocked: ' }) };
  run.state.gateWarnings = Object.entries(noted).flatMap(([action, lead]) =>
    gates.filter((each) => each.action === action).map((each) => lead + reasonOf(each, exposed)),
  );
  if (!dryRun) return applyGates(run, gates, exposed);
  return {
    ending: { status: 'planned', summary: 'This was a dry run: nothing was changed, and no model was called.' },
  };
}

/** The plan is what the stages so far have reported. An approval holds for that text alone. */
export async function showPlan(run: Run, stage: number): Promise<Partial<Step>> {
  const { name, approval } = run.template.stages[stage] ?? {};
  const isUnfinished = run.state.sites.some(
    (site) => site.origin === 'task' && site.stage <= stage && site.outcome === 'open',
  );
  if (isUnfinished)
    return {
      ending: { status: 'needs-attention', summary: `The ${name} stage did not finish, so nothing was edited.` },
    };
  const plan = run.state.reports.map(({ title, text }) => `## ${title}\n\n${text}`).join('\n\n');
  return approvalOf(run, [`${approval} (${name} stage, version ${hash(plan).slice(0, 8)})`], plan);
}

export async function recordVerdict({ state }: Run, approval: Approval): Promise<Partial<Step>> {
  state.approvals.push(approval);
  if (approval.approved) return {};
  if (approval.reason)
    state.lessons.push({ kind: 'correction', knowledge: [], rule: 'rejection', text: approval.reason });
  const why = approval.reason ? `: ${approval.reason}` : '.';
  return { ending: { status: 'blocked', summary: `${approval.by} rejected it, so nothing was published${why}` } };
}
