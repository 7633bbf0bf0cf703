import { stringify } from 'yaml';
import { checkKey } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import { canEdit, type Knowledge } from '../../contracts/specialist.js';
import { append, type Message } from '../model/transcript.js';
import { findGenerator, readSiteFiles } from '../owners/choose.js';
import { chooseKnowledge } from '../owners/knowledge.js';
import { listChangedFiles, listChanges } from '../state/change.js';
import { getDecisions } from '../state/decisions.js';
import type { Commits, PinnedRun } from '../state/pinned.js';
import { fetchRunCommits, getSpecialist, listBaseCommits } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import type { TrackedSite } from '../state/sites.js';
import { isCandidate, isPending } from '../state/sites.js';
import { noteVersion } from '../state/specialists.js';
import type { Work } from '../state/work.js';
import { diffText } from '../store/tree.js';
import { clip } from '../text/clip.js';
import { fenced, listed, section } from '../text/listing.js';
import { maskSecrets } from '../text/secrets.js';
import { background } from './background.js';
import { excerpts } from './excerpts.js';
import { listCandidates, listLeads, listNamesakes } from './leads.js';
import { writeRules } from './rules.js';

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
export async function startOver(run: Run, work: Work): Promise<Work> {
  await fetchRunCommits(run, work.commits);
  const { [work.owner]: _, ...contexts } = run.specialists.contexts;
  const asItStands = {
    ...run,
    change: { ...run.change, commits: work.commits },
    specialists: { ...run.specialists, contexts },
  };
  const sites = run.sites.all.filter(({ id }) => work.sites.includes(id));
  const fresh = await buildBrief(asItStands, work.owner, sites, work.stage);
  const text =
    'Your context filled up, so you start again from here. Any edits that you made are in the files above. Read no more than you need.';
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
  const earlier = owner === 'review' ? undefined : run.specialists.contexts[owner];
  if (earlier) await fetchRunCommits(run, earlier.commits);
  // A candidate in a file that nobody owns is shown by its line alone.
  const doubtful = sites.filter((site) => isCandidate(site) && run.sites.owners[fileKey(site)] !== owner);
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
    ...(earlier
      ? ['There is more for you to do.', ...pages.map(pageText)]
      : [...describeRequest(run), ...(await background(run, files, isEditor))]),
    section('Decisions', decisions(run)),
    ...run.evidence.reports.filter(() => !earlier).map((report) => section(report.title, clip(report.text, 8000))),
    section(
      earlier
        ? 'What others have changed since'
        : `The diff so far${shown.length && isEditor ? ', less your own files' : ''}`,
      await diffSince(run, earlier?.commits ?? listBaseCommits(run), isEditor ? shown : [], isEditor),
    ),
    section('What was done, left and checked', !isEditor && accounts(run)),
    section("Others' files, which they will see to", isEditor && othersWork(run, owner)),
    section('Other places that may need the change', !earlier && !isEditor && (await listLeads(run, shownSites))),
    section('Where the base has the new name already', !earlier && (await listNamesakes(run))),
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

function describeRequest(run: PinnedRun): string[] {
  const { template, ref } = run;
  const alone = ref.unattended ? '\nNobody is there to ask: decide, and record what you assumed.' : '';
  // Shown as the requester's word, the default would have the review defend it against the repository's own rule.
  const fields = run.request.fields?.map((field) => ({ ...field, nullable: field.nullable ? undefined : false }));
  return [section('Request', `${template.goal}${alone}\n${asYaml({ ...run.request, fields })}`)];
}

/** Repositories that agree on a field share one entry. */
function decisions(run: Run<'sites' | 'decisions'>): string {
  const { precedent, fields, notes } = getDecisions(run);
  const isComputed = fields.some(({ expression }) => expression);
  const born = [
    ...new Set(run.sites.all.filter(({ role, rank }) => role === 'fills' && rank === 'edit').map(fileKey)),
  ].slice(0, 5);
  const entries = new Map<string, string[]>();
  for (const { repo, name, type = 'as the precedent', declaredType, nullable, after, numbers, ...rest } of fields) {
    // A made-up sample cannot come out of a computation. It matters only where a proof will look for it.
    const sample = rest.expression && !run.snapshot.workspace.proof ? undefined : rest.sample;
    const entry = JSON.stringify({ name, type, declaredType, nullable, after, numbers, sample });
    entries.set(entry, [...(entries.get(entry) ?? []), repo]);
  }
  const lines = [
    ...(precedent ? [`Precedent: ${precedent.name}. ${precedent.reason ?? ''}`.trim()] : []),
    ...(precedent && isComputed && born.length
      ? [
          `By the search, it gets its value in ${born.join(', ')}. A computed field is computed once, as far upstream as its inputs allow, and passed on from there.`,
        ]
      : []),
    ...[...entries].map(([entry, repos]) => `In ${repos.join(', ')}: ${entry}`),
    ...(entries.size
      ? [
          '`after`, `numbers`, `sample` and `nullable: true` are only where code began. Where order carries meaning, or the repository numbers its fields otherwise, do what is safe and say so.',
        ]
      : []),
    ...notes.map(({ kind, by, text }) => `${kind} by ${by}: ${text}`),
  ];
  return listed(lines, lines.length);
}

/** The diff, less generated files and those that are shown anyway. One who only reads gets more of each file. */
async function diffSince(run: Run<'change'>, from: Commits, shown: string[], isEditor: boolean): Promise<string> {
  const files = (await listChangedFiles(run, run.change.commits, from)).filter(
    (file) => !shown.includes(fileKey(file)),
  );
  const generated = files.filter((file) => findGenerator(run, file));
  const diffs = await Promise.all(
    listChanges(run, run.change.commits, from).map(({ before, after }) => {
      const paths = files
        .filter((file) => file.repo === after.repo && !generated.includes(file))
        .map(({ path }) => path);
      return paths.length ? diffText(before, after, paths, isEditor ? 2 : 8) : '';
    }),
  );
  const diff = diffs
    .filter(Boolean)
    .join('\n')
    .replace(/^(diff --git|index|new file mode|deleted file mode) .*\n/gm, '');
  return [
    diff && fenced(clip(diff, isEditor ? 16_000 : 80_000, 'Read the files for the rest.')),
    generated.length && `Generated again:\n${listed(generated.map(fileKey), 10)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** So that an editor neither tries those files nor reports places in them that are known already. */
function othersWork(run: Run<'sites'>, owner: string): string {
  const lines = Object.entries(run.sites.owners).flatMap(([key, other]) => {
    const due = run.sites.all.filter((site) => fileKey(site) === key && site.origin === 'search' && isPending(site));
    const left = due.length ? `, yet to do line ${due.map(({ line }) => line).join(', ')}` : '';
    return other === owner ? [] : `${key} (${other}${left})`;
  });
  return listed(lines, 60);
}

/** What a reviewer must weigh besides the diff: the sites that were left alone, the checks, and what code flagged. */
function accounts(run: Run<'sites' | 'evidence' | 'specialists'>): string {
  const left = run.sites.all.filter(
    (site) =>
      (site.rank === 'edit' || site.owner) && site.origin !== 'task' && !isPending(site) && site.outcome !== 'changed',
  );
  const why = ({ outcome, verdict }: TrackedSite) => `${outcome}: ${verdict}`;
  const lines = [
    ...Object.entries(run.specialists.contexts).flatMap(([owner, { summary }]) =>
      Object.values(run.sites.owners).includes(owner) ? `${owner}: ${summary}` : [],
    ),
    ...[...new Set(left.map(why))].map(
      (reason) => `${reason} (${[...new Set(left.filter((site) => why(site) === reason).map(fileKey))].join(', ')})`,
    ),
    ...run.evidence.checks.map(
      (check) => `${checkKey(check)} ${check.outcome}${check.alreadyFailing ? ', as on the base' : ''}`,
    ),
    ...run.evidence.warnings,
  ];
  return listed(lines, 60);
}
