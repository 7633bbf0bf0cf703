/*
 * The folders here lie in layers. Each imports only from its own layer and those below.
 *
 * 1. steps, follow, revise: the activities themselves.
 * 2. specialist, tools, result: a specialist's turns and tools, and the run's result.
 * 3. corrections: what people have dropped or waived.
 * 4. goals, copy, reports: what each template must bring about.
 * 5. search, owners, commands, gates, ship, neighbours: sites, their owners, checks, gates, merge order, others' numbers.
 * 6. state: a run's state, in parts.
 * 7. columns, flow, discovery, draft, counterparts, migrations, compatibility, rollout: reading and editing files.
 * 8. checks, model, forge, warehouses, workspace, syntax, store, text: processes, endpoints, dialects, parsers and git.
 */

import { Context } from '@temporalio/activity';
import type {
  CommandActivities,
  Ending,
  ModelActivities,
  RunActivities,
  RunRef,
  Step,
} from '../contracts/activities.js';
import { BadInput, didYouMean } from '../contracts/bad-input.js';
import type { SearchAttribute } from '../contracts/run.js';
import type { Settings } from '../contracts/settings.js';
import { holdBack, isAhead, openLatest } from './ahead.js';
import { computeAside } from './aside.js';
import { type COMPUTING, compute } from './computing.js';
import { refuseUnreachable, toFailure } from './failure.js';
import { propose } from './follow/propose.js';
import { update } from './follow/update.js';
import { saveStep } from './result/progress.js';
import { findEndedRun, findLatestCheckpoint } from './revise/history.js';
import { revise } from './revise/index.js';
import { listEntityKeys } from './search/same-entity.js';
import { listSearchSpellings } from './search/spellings.js';
import { callModel, useTools } from './specialist/turn.js';
import { openTrees } from './state/change.js';
import type { ActivityContext } from './state/pinned.js';
import { openRun, type Run, saveRun } from './state/run.js';
import { requestReview } from './steps/assign.js';
import { check, prove, watch } from './steps/check.js';
import { collect } from './steps/collect.js';
import { compile } from './steps/compile.js';
import { conclude } from './steps/conclude.js';
import { readGates, recordVerdict, showPlan } from './steps/gate.js';
import { generate } from './steps/generate.js';
import { load } from './steps/load.js';
import { lookAtPullRequests } from './steps/look-at-pull-requests.js';
import { merge } from './steps/merge.js';
import { publish } from './steps/publish.js';
import { withGitSignal } from './store/git.js';
import { requireSpace } from './store/space.js';
import { openStore } from './store/store.js';
import {
  bindIsOpen,
  listEarlierExecutions,
  lookUpRun,
  startFollowing,
  stopIfOrphaned,
  waitWhilePruned,
} from './temporal.js';
import { type OpenWorkspace, openWorkspace } from './workspace/index.js';

/** What belongs to the worker, and never travels in a request. */
export interface Dependencies {
  /** The file of each workspace that is served, by its name. */
  workspaces: Map<string, string>;
  settings: Settings;
  env?: NodeJS.ProcessEnv;
  /** The search attributes that runs may set: a workflow that sets one which the namespace lacks is stuck. */
  listAttributes(): SearchAttribute[];
}

/** Below this many files a search holds the thread for well under a second, and starting another would cost more. */
const MANY_FILES = 2000;
/** Every file of SQL is read and rendered, where others are only searched. */
const MANY_SQL_FILES = 200;

async function isLarge(run: Run): Promise<boolean> {
  const paths = (await Promise.all(openTrees(run).map((tree) => tree.paths()))).flat();
  return paths.length > MANY_FILES || paths.filter((path) => path.endsWith('.sql')).length > MANY_SQL_FILES;
}

type Answer<Name extends keyof typeof COMPUTING> = Awaited<ReturnType<(typeof COMPUTING)[Name]>>;

/**
 * Work that may take longer than heartbeats can wait gets a thread of its own if the repositories are large, or if it is
 * being tried again, since a few huge files may be what ended the first try.
 */
async function computeSafely<Name extends keyof typeof COMPUTING>(
  name: Name,
  run: Run,
  input: unknown[],
): Promise<Answer<Name>> {
  const isLong = Context.current().info.attempt > 1 || (await isLarge(run));
  return (await (isLong ? computeAside : compute)(name, run, input)) as Answer<Name>;
}

export function createActivities({ workspaces, settings, env = process.env, listAttributes }: Dependencies) {
  const lastGood = new Map<string, OpenWorkspace>();

  /** A file that someone is halfway through editing must not end every open run. */
  async function openOrLastGood(file: string): Promise<OpenWorkspace> {
    const live = await openWorkspace(file, env).catch((error) => lastGood.get(file) ?? Promise.reject(error));
    lastGood.set(file, live);
    return live;
  }

  /** Gives an activity its workspace and store, heartbeats for it, and shares what it wrote. */
  async function within<Out>(ref: Pick<RunRef, 'id' | 'workspace'>, work: (around: ActivityContext) => Promise<Out>) {
    const context = Context.current();
    const beat = setInterval(() => context.heartbeat(), 1000);
    try {
      const file = workspaces.get(ref.workspace);
      const advice =
        didYouMean(ref.workspace, workspaces.keys()) || ` It serves: ${[...workspaces.keys()].join(', ')}.`;
      if (!file) throw new BadInput(`workspace: the worker does not serve "${ref.workspace}".${advice}`);
      if (!/^(?!.*\.\.)\w[\w.-]{0,199}(?<!\.|\.lock)$/.test(ref.id)) {
        throw new BadInput(`The workflow id "${ref.id}" also names branches. Use letters, digits, "_", "." and "-".`);
      }
      const live = await openOrLastGood(file);
      const store = openStore(live, ref.id);
      const execution = context.info.workflowExecution?.runId ?? '';
      const isSearchable = listAttributes().includes('FieldworkStatus');
      const [signal, isOpen] = [context.cancellationSignal, bindIsOpen()];
      return await withGitSignal(signal, async () => {
        const out = await work({ live, store, settings, env, execution, isSearchable, isOpen, signal });
        if (!isAhead(out)) await store.share();
        return out;
      });
    } catch (error) {
      context.cancellationSignal.throwIfAborted();
      throw toFailure(error, context.info, settings);
    } finally {
      clearInterval(beat);
    }
  }

  const onRun =
    <Input extends unknown[], Out>(work: (run: Run, ...input: Input) => Promise<Out>) =>
    (ref: RunRef, ...input: Input) =>
      within(ref, async (around) => work(await openLatest(around, ref, computeSafely), ...input));

  /** An activity that changes the run's state, and so ends in a checkpoint. */
  const advancing =
    <Input extends unknown[], Out extends object>(work: (run: Run, ...input: Input) => Promise<Out>) =>
    (ref: RunRef, ...input: Input) =>
      onRun(async (run) => {
        const out = await work(run, ...input);
        const step = { ...(await saveStep(run)), ...out };
        return ref.ahead && step.checkpoint === run.ref.checkpoint ? holdBack(step, ref) : step;
      })(ref);

  /** In large repositories a step costs more to take again than to push. */
  const computing = <Name extends keyof typeof COMPUTING & keyof RunActivities>(name: Name) =>
    ((ref: RunRef, ...input: unknown[]) =>
      onRun(async (run) => {
        const step = (await computeSafely(name, run, input)) as Step;
        return run.live.workspace.store && !(await isLarge(run)) ? holdBack(step, ref, [name, ...input]) : step;
      })(ref)) as RunActivities[Name];

  const usingTools = onRun((run, work: string) =>
    useTools(run, work, {
      findComplaints: (...input) => computeSafely('findComplaints', run, input),
      traceLineage: (...input) => computeSafely('traceLineage', run, input),
    }),
  );

  const run: RunActivities = {
    load: (input) =>
      within(input, async (around) => {
        await waitWhilePruned(input.id);
        const earlier = input.resume && input.previous ? [] : await listEarlierExecutions(input.id);
        return load(around, input, earlier).catch((error) => refuseUnreachable(error, Context.current().info));
      }),
    prepareIndex: async (entities) => ({ attributes: listAttributes(), spellings: listSearchSpellings(entities) }),
    lookForTarget: computing('lookForTarget'),
    collect: advancing(collect),
    discover: computing('discover'),
    readGates: advancing(readGates),
    showPlan: advancing(showPlan),
    recordVerdict: advancing(recordVerdict),
    assign: computing('assign'),
    merge: advancing(merge),
    checkCompatibility: computing('checkCompatibility'),
    requestReview: advancing(requestReview),
    publish: advancing((run, returns: number) =>
      publish(run, returns, (moves) => computeSafely('carry', run, [moves])),
    ),
    async openPullRequests(ref) {
      const step = await advancing(async (run) => {
        await propose(run);
        if (!run.shipping.following?.shown) await update(run);
        return {};
      })(ref);
      await startFollowing({ ...ref, checkpoint: step.checkpoint }, settings);
      return step;
    },
    lookAtPullRequests: advancing(lookAtPullRequests),
    updatePullRequests: advancing(update),
    async listEntityKeys(workspace, names) {
      // Each run says for itself what is wrong with the workspace.
      const file = workspaces.get(workspace);
      const live = file ? await openOrLastGood(file).catch(() => undefined) : undefined;
      return listEntityKeys(live?.workspace.repos ?? [], names);
    },
    async applyRevision(revision) {
      const { runId: id } = revision;
      const { workflowType, input, progress, checkpoint } = await findEndedRun(id).catch((error) =>
        Promise.reject(toFailure(error, Context.current().info, settings)),
      );
      const { workspace, unattended } = { ...input, unattended: revision.unattended ?? input.unattended };
      const previous = await within({ id, workspace }, async (around) => {
        const latest = await findLatestCheckpoint(around.store, id, checkpoint);
        const run = await openRun(around, { id, workspace, unattended, startedAt: Date.now(), checkpoint: latest });
        await revise(run, revision);
        return saveRun(run);
      });
      return {
        workflowType,
        runInput: { ...input, unattended, previous, resume: true },
        progress: { ...progress, status: 'running', step: 'queued', waitingFor: null, checkpoint: previous },
      };
    },
    lookUpRun,
    conclude: onRun((run, reached: number, ending?: Ending) => conclude(run, reached, ending, listEarlierExecutions)),
    useTools: usingTools,
  };
  const commands: CommandActivities = {
    generate: advancing(generate),
    compile: advancing(compile),
    check: advancing(check),
    prove: advancing(prove),
    watch: advancing(watch),
    useToolsWithCommands: usingTools,
  };
  const model: ModelActivities = {
    async callModel(ref, work, told, parent) {
      await stopIfOrphaned(parent);
      return onRun(async (run) => {
        // A reply that cannot be saved would be paid for again.
        requireSpace(run.live.home);
        return callModel(run, work, told);
      })(ref);
    },
  };
  return { run, commands, model };
}
