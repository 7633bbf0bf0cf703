import { posix } from 'node:path';
import type { Step } from '../../contracts/activities.js';
import { BadInput, listOf } from '../../contracts/bad-input.js';
import { listInputNames } from '../../contracts/request.js';
import type { WaitingFor } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import { type Gate, gate } from '../../contracts/workspace.js';
import { cutExcerpt, runTrusted } from '../checks/index.js';
import { entityKey, listEveryName } from '../search/entities.js';
import { listChangedFiles } from '../state/change.js';
import { recordEvidence, warn } from '../state/evidence.js';
import type { PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { hash } from '../store/hash.js';
import { clip } from '../text/clip.js';
import { matchesAny } from '../workspace/globs.js';
import { openWorkspace } from '../workspace/index.js';
import { parseYaml } from '../workspace/yaml.js';
import { previewChange } from './preview.js';

/** Live incidents. When they cannot be read, nothing says that it is safe to go on. */
async function incidentGates({ live, signal }: PinnedRun): Promise<Gate[]> {
  const { incidents } = live.workspace;
  if (!incidents) return [];
  const { passed, log, stdout } = await runTrusted(live.folder, incidents, signal);
  try {
    if (!passed) throw new BadInput(cutExcerpt(log));
    return stdout.trim() ? parseYaml(listOf(gate), stdout, 'its output') : [];
  } catch (error) {
    return [{ action: 'block', reason: `The incidents command failed: ${(error as Error).message}` }];
  }
}

/** Whether a person's last word on a gate was no, whichever revision and version of the code they were shown. */
function isRejected({ people }: Run<'people'>, asked: Gate): boolean {
  const bare = (reason: string) => reason.replace(/, version [\da-f]{8}|, after revision \d+$/g, '');
  const words = bare(describeGate(asked));
  return people.approvals.findLast(({ of }) => of.map(bare).includes(words))?.approved === false;
}

/** `exposed` is the version of a model's code that is about to meet credentials, if any is. */
export async function gatesThatHold(
  run: Run<'sites' | 'change' | 'people'>,
  exposed: string | undefined,
  commits = run.change.commits,
): Promise<Gate[]> {
  // Other work goes on from the last file that could be read. Gates must be those of now.
  run.live = await openWorkspace(run.live.file);
  const { request } = run;
  const sites = run.sites.all;
  const changed = await listChangedFiles(run, commits);
  const files = [
    ...sites.filter((site) => site.rank === 'edit' && site.origin === 'search' && site.outcome !== 'skipped'),
    ...changed,
  ];
  const { search } = run.template;
  const tables = search?.unit === 'entity' ? [search.follow, search.adds, 'to'] : [];
  const asked = ['entity', ...tables].flatMap((input) => listInputNames(request, input));
  const entities = listEveryName(run.live.workspace.repos, asked).map(entityKey);
  // A change to one entity edits the models of others, which have gates of their own.
  entities.push(...files.map(({ path }) => entityKey(posix.parse(path).name)));
  const isPersonal = request.fields?.some((field) => field.pii) ?? false;
  const isMet = ({ entity, path, template, pii, credentials }: Gate) =>
    (!credentials || exposed !== undefined) &&
    (template ? template.includes(run.template.name) : !run.template.report) &&
    (!entity ||
      listEveryName(run.live.workspace.repos, entity).some((name) =>
        entities.some((each) => each.includes(entityKey(name.split('.').at(-1) ?? name))),
      )) &&
    (!path || files.some((file) => matchesAny(path, file.path) || matchesAny(path, fileKey(file)))) &&
    (pii === undefined || pii === isPersonal);
  const now = Date.now();
  const isInForce = ({ from, until }: Gate) => (!from || Date.parse(from) <= now) && (!until || now < findEnd(until));
  // Taking the gated part out of a change must not stand in for the approval that was refused.
  return [...run.live.workspace.gates, ...(await incidentGates(run))].filter(
    (each) => isInForce(each) && (isMet(each) || isRejected(run, each)),
  );
}

/** A freeze until a day lasts through that day. */
const findEnd = (until: string) => Date.parse(until) + (/^\d{4}-\d\d-\d\d$/.test(until) ? 86_400_000 : 0);

/** An approval is kept by these words, so they hold every condition. */
export function describeGate(
  { reason, entity, path, template, pii, credentials, from, until }: Gate,
  exposed?: string,
): string {
  const code = credentials && `credentials for a model's code${exposed ? `, version ${exposed.slice(0, 8)}` : ''}`;
  const personal = pii !== undefined && `${pii ? '' : 'no '}personal data`;
  const scope = [entity, path, template, personal, code, from && `from ${from}`, until && `until ${until}`]
    .flat()
    .filter(Boolean);
  return scope.length ? `${reason} (${scope.join(', ')})` : reason;
}

/** Tells of the gates that the workspace file has gained since they were last read, and whether there are any. */
export function noteNewGates(run: Run<'evidence'>): boolean {
  const now = run.live.workspace.gates.map((each) => `"${each.action}: ${describeGate(each)}"`);
  const { gatesRead = now } = run.evidence;
  const added = now.filter((each) => !gatesRead.includes(each));
  recordEvidence(run, { gatesRead: now });
  for (const each of added) warn(run, `Added to the workspace file during the run, and honoured: the gate ${each}.`);
  return added.length > 0;
}

/** What a run waits for goes into its memo, which is written again at every step. */
const LONGEST_PLAN = 100_000;

/** Enough to tell one wait from another, and short enough to copy from a narrow page. */
const DIGEST_LENGTH = 20;

type Asked = { waitingFor?: Extract<WaitingFor, { kind: 'approval' }> };

/** Asks for whichever of the reasons nobody has approved yet. */
export function askForApproval(run: Run<'change' | 'people'>, reasons: string[], plan?: string): Asked {
  const approved = run.people.approvals.filter((each) => each.approved).flatMap((each) => each.of);
  const left = [...new Set(reasons)].filter((reason) => !approved.includes(reason));
  const digest = hash([run.execution, left, plan, run.change.commits]).slice(0, DIGEST_LENGTH);
  return left.length
    ? { waitingFor: { kind: 'approval', digest, reasons: left, plan: plan && clip(plan, LONGEST_PLAN) } }
    : {};
}

/** The same, for an approval that lets the change go on. The approver is shown it. */
export async function askToApproveChange(
  run: Run<'sites' | 'decisions' | 'change' | 'people'>,
  reasons: string[],
  plan?: string,
): Promise<Asked> {
  // Whoever approved the change has not seen a later revision of it.
  const revision = run.people.revisions?.length;
  const wanted = reasons.map((reason) => (revision ? `${reason}, after revision ${revision}` : reason));
  const { waitingFor } = askForApproval(run, wanted, plan);
  return waitingFor ? { waitingFor: { ...waitingFor, preview: await previewChange(run) } } : {};
}

/** What the gates that hold call for: an ending, an approval or nothing. */
export async function applyGates(
  run: Run<'sites' | 'decisions' | 'change' | 'people'>,
  gates: Gate[],
  exposed: string | undefined,
): Promise<Partial<Step>> {
  const reasons = (action: Gate['action']) =>
    gates.filter((each) => each.action === action).map((each) => describeGate(each, exposed));
  const blocks = reasons('block');
  if (blocks.length) {
    const summary = `A gate blocks this run, so nothing was published: ${blocks.join('; ')}`;
    return { ending: { status: 'blocked', summary } };
  }
  const { waitingFor } = await askToApproveChange(run, reasons('approve'));
  if (!waitingFor) return {};
  // Programs that were written for 0.1.0 look in `plan` for the code that is to meet credentials.
  const plan = gates.some(({ credentials }) => credentials) ? waitingFor.preview?.diff : undefined;
  return { waitingFor: { ...waitingFor, plan } };
}
