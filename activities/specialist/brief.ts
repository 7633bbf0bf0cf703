import { stringify } from 'yaml';
import { type FileRef, fileKey } from '../../contracts/site.js';
import { canEdit, type Knowledge } from '../../contracts/specialist.js';
import { append, type Message } from '../model/transcript.js';
import { findGenerator, readSiteFiles } from '../owners/choose.js';
import { chooseKnowledge } from '../owners/knowledge.js';
import { listChangedFiles } from '../state/change.js';
import { getDecisions } from '../state/decisions.js';
import { fetchRunCommits, getSpecialist, listBaseCommits, type PinnedRun } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { isCandidate, isLeftOut, isPending, type TrackedSite } from '../state/sites.js';
import { noteVersion } from '../state/specialists.js';
import type { Work } from '../state/work.js';
import { clip } from '../text/clip.js';
import { fenced, listed, section } from '../text/listing.js';
import { maskSecrets } from '../text/secrets.js';
import { excerpts } from './excerpts.js';
import { describeHabits, listPagesBeside, readGuide } from './habits.js';
import { listCandidates, listLeads, listNamesakes } from './leads.js';
import { describeAccounts, describeEvidence, describeRollout, writeDiff } from './record.js';
import { describeRepositories, describeRoute } from './route.js';
import { writeRules } from './rules.js';

const isData = ({ role, path }: TrackedSite) =>
  role === 'tests' && /\.(json\w*|ndjson|[ct]sv|snap|txt|golden)$/.test(path);
const joined = (parts: string[]) => maskSecrets(parts.filter(Boolean).join('\n\n'));
const asYaml = (value: unknown) => fenced(stringify(value, { lineWidth: 0 }).trim());
const pageText = ({ name, body }: Knowledge) =>
  `# Knowledge: ${name} (general advice; where this repository does otherwise, follow it)\n${body}`;

/** Briefs an owner on its sites. One that has worked in this run before goes on from its own transcript. */
export async function startWork(
  run: Run<'sites' | 'decisions' | 'change' | 'evidence' | 'specialists'>,
  owner: string,
  sites: TrackedSite[],
  stage: number,
): Promise<string> {
  return run.store.put(await buildBrief(run, owner, sites, stage));
}

/** The same assignment in an empty context, briefed on the files as its edits have left them. */
export async function startOver(run: Run, work: Work, reason: string): Promise<Work> {
  await fetchRunCommits(run, work.commits);
  const { [work.owner]: _, ...contexts } = run.specialists.contexts;
  const asItStands = {
    ...run,
    change: { ...run.change, commits: work.commits },
    specialists: { ...run.specialists, contexts },
  };
  const sites = run.sites.all.filter(({ id }) => work.sites.includes(id));
  const fresh = await buildBrief(asItStands, work.owner, sites, work.stage);
  const text = `${reason}, so you start again from here. Any edits that you made are in the files above. Read no more than you need.`;
  const transcript = await append(run.store, fresh.transcript, [{ role: 'user', text }]);
  return {
    ...fresh,
    transcript,
    start: work.start,
    seen: [...work.seen, ...fresh.seen],
    turns: work.turns,
    idleTurns: work.idleTurns,
  };
}

async function buildBrief(
  run: Run<'sites' | 'decisions' | 'change' | 'evidence' | 'specialists'>,
  owner: string,
  sites: TrackedSite[],
  stage: number,
): Promise<Work> {
  const { store } = run;
  const specialist = getSpecialist(run, owner);
  const isEditor = canEdit(specialist);
  // A review has a fresh context, but reads an answer to its own findings in the one that made them.
  const isFresh = owner === 'review' && !sites.some(({ answers }) => answers);
  const earlier = isFresh ? undefined : run.specialists.contexts[owner];
  if (earlier) await fetchRunCommits(run, earlier.commits);
  // A candidate in a golden file, or in one that nobody owns, is shown by its line alone.
  const doubtful = sites.filter(
    (site) => isCandidate(site) && (run.sites.owners[fileKey(site)] !== owner || isData(site)),
  );
  const own = sites.filter((site) => site.origin !== 'task' && site.path !== '.' && !doubtful.includes(site));
  const near = run.sites.all.filter((site) => site.origin === 'search' && site.rank !== 'elsewhere' && !site.generated);
  // One with only a task, such as an assessment, is shown the places that the task is about.
  const shownSites =
    own.length || owner === 'review'
      ? own
      : near.filter(
          (site) => site.rank === 'edit' || site.role === 'declares' || !near.some(({ rank }) => rank === 'edit'),
        );
  const changed = (await listChangedFiles(run)).filter((file) => !findGenerator(run, file));

  const files = await readSiteFiles(run, shownSites.length ? shownSites : changed);
  const pages = chooseKnowledge(run, owner, files).filter(({ name }) => !earlier?.knowledge.includes(name));
  noteVersion(run, `specialists/${specialist.name}`, specialist.version);

  const { text, shown } = await excerpts(run, owner, shownSites);
  const tasks = sites
    .filter((site) => !own.includes(site) && !doubtful.includes(site))
    .map(({ id, reason }) => `${isEditor ? `Site ${id}: ` : ''}${reason}`);
  const failures = [...new Map(sites.map((site) => [site.detail, site])).values()].flatMap(({ detail, raisedBy }) =>
    detail ? `${raisedBy}:\n${fenced(detail)}` : [],
  );
  const brief = [
    ...(earlier ? ['There is more for you to do.', ...pages.map(pageText)] : await writeOpening(run, files, isEditor)),
    section('Decisions', describeDecisions(run)),
    section('Left out by a person, for good', listLeftOut(run)),
    ...run.evidence.reports.filter(() => !earlier).map((report) => section(report.title, clip(report.text, 8000))),
    section(
      earlier
        ? 'What others have changed since'
        : `The diff so far${shown.length && isEditor ? ', less your own files' : ''}`,
      await writeDiff(run, earlier?.commits ?? listBaseCommits(run), isEditor ? shown : [], isEditor),
    ),
    section('What was done and left', !isEditor && !earlier && describeAccounts(run)),
    section('Evidence', !isEditor && describeEvidence(run)),
    section('Rollout (the merges come between "prepare" and "fill")', isFresh && describeRollout(run)),
    section("Others' files, which they will see to", isEditor && listOthersFiles(run, owner)),
    section(
      'Other places that may need the change',
      !earlier && !isEditor && !isFresh && (await listLeads(run, shownSites)),
    ),
    section('Where the base has the new name already', !earlier && !isFresh && (await listNamesakes(run))),
    section('Failures', failures.join('\n')),
    section(own.length ? 'Your sites' : 'The places that the search found on the base, for reference', text),
    section('Your candidates', await listCandidates(run, doubtful)),
    section('Your task', listed(tasks, tasks.length)),
  ];
  const system: Message = {
    role: 'system',
    text: joined([writeRules(isEditor), specialist.body, ...pages.map(pageText)]),
  };
  return {
    version: 1,
    owner,
    stage,
    sites: sites.map(({ id }) => id),
    start: run.change.commits,
    commits: run.change.commits,
    transcript: await append(store, earlier?.transcript, [
      ...(earlier ? [] : [system]),
      { role: 'user', text: joined(brief) },
    ]),
    knowledge: [...(earlier?.knowledge ?? []), ...pages.map(({ name }) => name)],
    told: earlier?.told ?? [],
    seen: [...shown, ...doubtful.map(fileKey)],
    calls: [],
    idleTurns: 0,
    turns: [],
  };
}

/** What a maintainer would look at before starting. */
async function writeOpening(run: Run<'sites' | 'change'>, files: FileRef[], isEditor: boolean): Promise<string[]> {
  const named = [...new Set(files.map(({ repo }) => repo))];
  const repos = named.length ? named : Object.keys(run.change.commits);
  return [
    ...describeRequest(run),
    section('Repositories', await describeRepositories(run)),
    section("The precedent's route, upstream first", await describeRoute(run)),
    section('How such a change was last made here', await describeHabits(run, repos)),
    section('Pages beside your files', isEditor && (await listPagesBeside(run, files))),
    ...(isEditor ? await Promise.all(repos.map((repo) => readGuide(run, repo))) : []),
  ];
}

function describeRequest(run: PinnedRun): string[] {
  const { template, ref } = run;
  const alone = ref.unattended ? '\nNobody is there to ask: decide, and record what you assumed.' : '';
  // Shown as the requester's word, the default would have the review defend it against the repository's own rule.
  const fields = run.request.fields?.map((field) => ({ ...field, nullable: field.nullable ? undefined : false }));
  return [section('Request', `${template.goal}${alone}\n${asYaml({ ...run.request, fields })}`)];
}

/** Repositories that agree on a field share one entry. */
function describeDecisions(run: Run<'sites' | 'decisions'>): string {
  const { precedent, fields, notes } = getDecisions(run);
  const entries = new Map<string, string[]>();
  for (const { repo, name, type = 'as the precedent', declaredType, nullable, numbers, sample, ...field } of fields) {
    // One owner of everything may put a field where the repository's habit has it.
    const after = new Set(Object.values(run.sites.owners)).size > 1 ? field.after : undefined;
    // A made-up sample matters only where a proof will look for it. Elsewhere a real one reads better.
    const isAsked = run.snapshot.workspace.proof || run.request.fields?.some((field) => field.sample === sample);
    const entry = JSON.stringify({
      name,
      type,
      declaredType,
      nullable,
      after,
      numbers,
      sample: isAsked ? sample : undefined,
    });
    entries.set(entry, [...(entries.get(entry) ?? []), repo]);
  }
  const lines = [
    ...(precedent ? [`Precedent: ${precedent.name}. ${precedent.reason ?? ''}`.trim()] : []),
    ...[...entries].map(([entry, repos]) => `In ${repos.join(', ')}: ${entry}`),
    ...notes.map(({ kind, by, text }) => `${kind} by ${by}: ${text}`),
  ];
  return listed(lines, lines.length);
}

function listLeftOut(run: Run<'sites'>): string {
  const left = run.sites.all.filter(isLeftOut);
  return listed([...new Set(left.map((site) => `${fileKey(site)}:${site.line}`))], 60);
}

/** So that an editor neither tries those files nor reports places in them that are known already. */
function listOthersFiles(run: Run<'sites'>, owner: string): string {
  const lines = Object.entries(run.sites.owners).flatMap(([key, other]) => {
    const due = run.sites.all.filter((site) => fileKey(site) === key && site.origin === 'search' && isPending(site));
    const left = due.length ? `, yet to do line ${due.map(({ line }) => line).join(', ')}` : '';
    return other === owner ? [] : `${key} (${other}${left})`;
  });
  return listed(lines, 60);
}
