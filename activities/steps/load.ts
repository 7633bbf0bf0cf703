import type { LoadInput, Plan, Step } from '../../contracts/activities.js';
import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import { missingInputs, parseRequest } from '../../contracts/request.js';
import { countTokens } from '../../contracts/result.js';
import type { EarlierExecution } from '../../contracts/run.js';
import type { Template } from '../../contracts/template.js';
import type { Workspace } from '../../contracts/workspace.js';
import { buildPlan } from '../commands/plan.js';
import { isConfined } from '../commands/sandbox.js';
import { noteNewGates } from '../gates/gates.js';
import { saveStep } from '../result/progress.js';
import { findWhereToGoOn } from '../revise/history.js';
import { takeInBranches } from '../revise/take-in.js';
import { type Checkpoint, reopenCheckpoint, startCheckpoint } from '../state/checkpoint.js';
import { warn } from '../state/evidence.js';
import { type ActivityContext, fetchRunCommits, openRepository, type Snapshot } from '../state/pinned.js';
import { assembleRun, type Run } from '../state/run.js';
import { totalUsage } from '../state/specialists.js';
import { git } from '../store/git.js';
import { findTip, listBranches } from '../store/repository.js';
import { trySigning } from '../store/sign.js';
import { openWorkspace, readTemplates } from '../workspace/index.js';
import { claimId, holdsRequest, refuseEditedResume } from './claim-id.js';
import { pinBases, pinBranch, takeSnapshot } from './pin.js';

export async function load(
  around: ActivityContext,
  given: LoadInput,
  earlier: EarlierExecution[],
): Promise<Step & { plan: Plan }> {
  const { store } = around;
  around.live = await openWorkspace(around.live.file);
  const templates = await readTemplates(around.live.folder, given.template ? [given.template] : []);
  const template = askingForTicket(around.live.workspace, findTemplate(templates, given));
  const request = parseRequest(template.inputs, { ...given.request, template: template.name }, '');
  const isSame = (stored: Checkpoint) => holdsRequest(template, request, stored);
  const input = { ...given, ...(await findWhereToGoOn(around, given, earlier, isSame)) };
  const [missing] = missingInputs(template.inputs, request);
  // An earlier execution is only a shortcut, unless it is the one to resume: its checkpoint may have been pruned.
  const previous = input.previous
    ? await store.get<Checkpoint>(input.previous).catch((error) => (input.resume ? Promise.reject(error) : undefined))
    : undefined;
  const resumed = input.resume ? previous : undefined;
  if (resumed) refuseEditedResume(template, request, resumed);
  if (missing && !resumed && (input.unattended || input.dryRun)) {
    throw new BadInput(
      `${missing[0]}: is missing, and nobody is there to ask. ${missing[1].ask} Add it to the request.`,
    );
  }
  if (!template.report) await trySigning(around.settings.committer);

  const pinned = resumed
    ? await store
        .get<Snapshot>(resumed.snapshot)
        .then(({ bases, start, stackedOn, forks }) => ({ bases, start, stackedOn, forks }))
    : await pinBranch(around, input.id, await pinBases(around, input.id, input.stackOn), template, request);
  const added = around.live.workspace.repos.find(({ name }) => !(name in pinned.bases));
  if (added)
    throw new BadInput(`${around.live.file}: repos: "${added.name}" is new since this run began. Start it anew.`);
  const snapshot = await takeSnapshot(around, template, pinned, {
    template: [...input.builtIn.templates, ...templates.map(({ name }) => name)],
    stage: [...input.builtIn.stages, ...templates.flatMap(({ stages }) => stages.map(({ name }) => name))],
  });
  const asked = await claimId(around, input, template, request, resumed ? [] : earlier);
  const fresh = { ...startCheckpoint(await store.put(snapshot), snapshot, request), asked };
  const isUnchanged = !resumed && previous !== undefined && (await stillStands(around, input.id, previous, fresh));
  const stored = isUnchanged ? previous : resumed ? reopenCheckpoint(resumed, fresh, snapshot) : fresh;

  const { id, workspace, startedAt, unattended } = input;
  const run = assembleRun(around, { id, workspace, startedAt, unattended, checkpoint: '' }, snapshot, stored);
  await fetchRunCommits(run, stored.commits);
  if (resumed) await takeInBranches(run);
  if (!isUnchanged) noteNewGates(run);
  if (!input.dryRun) await warnOfCommands(run);
  const ending = isUnchanged ? stored.ended : undefined;
  return { ...(await saveStep(run)), plan: buildPlan(run, countTokens(totalUsage(run))), ending };
}

function findTemplate(templates: Template[], input: LoadInput): Template {
  const written = input.request.template;
  const name = input.template?.name ?? written;
  if (written !== undefined && written !== name) {
    throw new BadInput(
      `template: this workflow type runs "${name}", not ${JSON.stringify(written)}. Leave the key out.`,
    );
  }
  const template = templates.find((each) => each.name === name);
  if (template) return template;
  const advice =
    didYouMean(
      String(name),
      templates.map((each) => each.name),
    ) || ' "fieldwork templates" lists them.';
  throw new BadInput(`template: the workspace defines no template ${JSON.stringify(name)}.${advice}`);
}

/** House rules that use a ticket make it a required input. */
function askingForTicket({ repos }: Workspace, template: Template): Template {
  const { ticket } = template.inputs;
  const rules = repos.flatMap(({ branch, title, labels, changelog }) => [
    ...[branch, title, labels, changelog?.entry].map((rule) => rule?.[template.name] ?? rule?.default),
    changelog?.path,
  ]);
  if (!ticket || template.report || !String(rules).includes('{ticket}')) return template;
  return { ...template, inputs: { ...template.inputs, ticket: { ...ticket, optional: false } } };
}

/** Whether an earlier execution succeeded on this very snapshot, and its branches are where it left them. */
async function stillStands(
  around: ActivityContext,
  runId: string,
  previous: Checkpoint,
  fresh: Checkpoint,
): Promise<boolean> {
  const isSame = previous.snapshot === fresh.snapshot && previous.asked === fresh.asked;
  if (!isSame || previous.ended?.status !== 'succeeded') return false;
  for (const { repo, branch, commit, pullRequest } of previous.published.filter((each) => each.branch)) {
    const source = openRepository(around, repo);
    const tip = await findTip(source, await listBranches(source), branch, runId);
    // A pull request that is under review has commits on top, and is still this run's.
    const isUnder = async () =>
      (await git(source.dir, ['merge-base', commit, tip ?? commit], { allow: [1, 128] })) === commit;
    if (!tip || (tip !== commit && !(pullRequest && (await isUnder())))) return false;
  }
  return true;
}

const hasCommands = ({ repos, proof, commands }: Workspace) =>
  proof !== undefined ||
  Object.keys(commands).length > 0 ||
  repos.some((repo) => repo.format || repo.compile || repo.checks.length || repo.generate.some(({ run }) => run));

async function warnOfCommands(run: Run<'evidence'>): Promise<void> {
  const { workspace } = run.snapshot;
  if (hasCommands(workspace) && !(await isConfined(run))) {
    warn(
      run,
      `Commands ran unconfined: ${run.settings.sandbox ? 'this machine has no sandbox' : 'FIELDWORK_SANDBOX=off'}.`,
    );
  }
  for (const name of run.template.stages.flatMap((stage) => [stage.command ?? [], stage.watch ?? []].flat())) {
    if (!workspace.commands[name]) warn(run, `"${name}" did not run: the workspace has no commands.${name}.`);
  }
}
