import { posix } from 'node:path';
import type { Ending } from '../../contracts/activities.js';
import { listInputNames } from '../../contracts/request.js';
import { type CheckResult, checkKey, isBlamed, type SiteResult } from '../../contracts/result.js';
import { type FileRef, fileKey } from '../../contracts/site.js';
import { canEdit } from '../../contracts/specialist.js';
import { isStale } from '../commands/generators.js';
import { finalChecks } from '../commands/plan.js';
import { isCurrent } from '../commands/results.js';
import { isPassedByVerdict, isProved } from '../owners/candidates.js';
import { findGenerator } from '../owners/choose.js';
import { describeSearch } from '../search/sight.js';
import { findChangelog } from '../ship/changelog.js';
import { ciResults, isCi } from '../ship/ci.js';
import { listChangedFiles } from '../state/change.js';
import { getRepo, getSpecialist, listBaseCommits } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { isCandidate, isLeftOut, type TrackedSite } from '../state/sites.js';
import { phrase } from '../text/phrase.js';
import { matchesAny } from '../workspace/globs.js';

/** How a run stands, judged from its state alone. */
export interface Assessment extends Ending {
  verified: boolean;
  /** It would be verified, if the checks that are pending were to pass. */
  isSound: boolean;
  sites: SiteResult[];
  checks: CheckResult[];
  /** The repositories whose files differ from the base. */
  changed: string[];
}

/** Only a result on the commits as they now stand counts. */
function listCurrentChecks(run: Run<'change' | 'evidence' | 'shipping'>): CheckResult[] {
  const checks = run.evidence.checks.filter((each) => !isCi(each));
  const planned = run.template.report && run.template.report !== 'checks' ? [] : finalChecks(run);
  const unplanned = checks.filter((each) => !planned.some((ref) => checkKey(ref) === checkKey(each)));
  const current = planned.map(
    (ref) =>
      checks.find((each) => checkKey(each) === checkKey(ref) && isCurrent(run, each)) ?? {
        ...ref,
        outcome: 'not-run' as const,
        on: '',
      },
  );
  return [...current, ...unplanned, ...ciResults(run)].map(({ on: _, ...check }) => check);
}

/** Outputs whose input changed, and whose generator has no command or fails. */
async function staleOutputs(run: Run<'sites' | 'change'>, checks: CheckResult[]): Promise<SiteResult[]> {
  const stale: SiteResult[] = [];
  for (const { name: repo, generate } of run.template.report ? [] : run.snapshot.workspace.repos) {
    const isBroken = checks.some(
      (check) => check.repo === repo && /^generate/.test(check.name) && check.alreadyFailing,
    );
    for (const generator of generate.filter((each) => !each.run || isBroken)) {
      if (!(await isStale(run, repo, generator, listBaseCommits(run), run.change.commits))) continue;
      const hit = run.sites.all.find((site) => site.repo === repo && matchesAny(generator.outputs, site.path));
      const reason = `${generator.outputs.join(', ')} is stale: its input changed, and its generator ${generator.run ? 'fails' : 'has no "run"'}. Generate it again.`;
      stale.push({
        repo,
        path: hit?.path ?? generator.outputs[0] ?? '.',
        line: hit?.line ?? 1,
        outcome: 'open',
        reason,
        basis: 'fact',
      });
    }
  }
  return stale;
}

/** Generators name their output after their input: `a.proto` gives `a.pb.go` and `a_pb2.py`. */
const isSourceOf = (input: FileRef, output: FileRef) =>
  posix.basename(output.path).startsWith(`${posix.parse(input.path).name}.`) ||
  posix.basename(output.path).startsWith(`${posix.parse(input.path).name}_pb`);

function writtenByCode(run: Run<'change'>, { repo, path }: FileRef): string {
  if (run.change.personal?.[fileKey({ repo, path })]) return 'A person has edited the file.';
  if (run.change.pins[repo]?.paths.includes(path)) return 'The pin was raised.';
  return findChangelog(run, getRepo(run, repo)) === path ? 'The entry for this change.' : 'Generated again.';
}

/** A person asked for a change, at a place or in words, and nobody made one. */
const isUnheeded = ({ sites }: Run<'sites'>, { byPerson, outcome, origin, reason, verdict }: TrackedSite) =>
  byPerson === 'taken' &&
  outcome === 'skipped' &&
  (origin === 'task'
    ? !sites.all.some((other) => other.reason === reason && other.outcome === 'changed')
    : verdict !== 'already there');

async function listSiteResults(
  run: Run<'sites' | 'change' | 'evidence' | 'specialists' | 'shipping'>,
  checks: CheckResult[],
): Promise<{ sites: SiteResult[]; changed: string[] }> {
  const files = await listChangedFiles(run);
  const changed = [...new Set([...files, ...run.shipping.published].map(({ repo }) => repo))];
  const edited = new Set(run.template.report ? [] : files.map(fileKey));
  const isReporting = ({ owner, outcome }: TrackedSite) =>
    owner && !canEdit(getSpecialist(run, owner)) && outcome === 'skipped';
  const sites = run.sites.all
    .filter((site) => !isReporting(site))
    .map((site): SiteResult => {
      const { repo, path, line, owner, outcome = 'open', verdict = site.reason, basis } = site;
      if (isLeftOut(site)) return { repo, path, line, outcome, reason: verdict, owner, basis };
      if (isUnheeded(run, site))
        return {
          repo,
          path,
          line,
          outcome: 'open',
          reason: `${site.reason} It was not made: ${verdict}`,
          owner,
          basis,
        };
      if (site.generated && edited.has(fileKey(site)))
        return { repo, path, line, outcome: 'changed', reason: 'Generated again.', basis };
      const source =
        site.generated &&
        !findGenerator(run, site) &&
        files.find((file) => edited.has(fileKey(file)) && isSourceOf(file, site));
      if (source) {
        const reason = `It is generated, and ${source.path} has changed. Generate it again, or give the workspace its generator.`;
        return { repo, path, line, outcome: 'open', reason, basis };
      }
      if (outcome === 'open' && isProved(run, site)) {
        const reason = `${site.reason} The proof shows that the value arrives as it is.`;
        return { repo, path, line, outcome: 'skipped', reason, owner, basis };
      }
      if (outcome === 'open' && isPassedByVerdict(run, site)) {
        const reason = `${site.reason} The verdict shows that ${run.request.fields ? 'the value arrives' : 'the change holds'} without it.`;
        return { repo, path, line, outcome: 'skipped', reason, owner, basis };
      }
      const isUnmended = site.origin === 'compatibility' && outcome === 'skipped' && !site.isByName;
      // Code never edits on a hint, so a person or a specialist did.
      const rests = isCandidate(site) && outcome === 'changed' ? 'judgement' : basis;
      return { repo, path, line, outcome: isUnmended ? 'open' : outcome, reason: verdict, owner, basis: rests };
    });
  const listed = new Set(sites.filter(({ outcome }) => outcome === 'changed').map(fileKey));
  for (const { repo, path, status } of files.filter(
    (file) => edited.has(fileKey(file)) && !listed.has(fileKey(file)),
  )) {
    const owner = run.sites.owners[fileKey({ repo, path })];
    const reason = owner
      ? `${{ added: 'Created', modified: 'Also changed', deleted: 'Deleted' }[status]} by ${owner}.`
      : writtenByCode(run, { repo, path });
    const isJudged = (owner && run.specialists.contexts[owner]) || run.change.personal?.[fileKey({ repo, path })];
    const basis = isJudged ? 'judgement' : 'fact';
    sites.push({ repo, path, line: 1, outcome: 'changed', reason, owner, basis });
  }
  const skipped = run.sites.all.filter(({ byPerson }) => byPerson === 'skipped').map(fileKey);
  const all = [...sites, ...(await staleOutputs(run, checks)).filter((site) => !skipped.includes(fileKey(site)))];
  // What is known to be left comes before what may be.
  return { sites: all.sort((a, b) => Number(a.basis === 'hint') - Number(b.basis === 'hint')), changed };
}

const count = (items: unknown[], one: string, many: string) => `${items.length} ${items.length === 1 ? one : many}`;

/** Why a report shows nothing, if it did not run or had nothing to compare. */
function explainEmptyReport(
  run: Run<'sites' | 'evidence'>,
  checks: CheckResult[],
  changed: string[],
): string | undefined {
  const { report } = run.template;
  // A run that an earlier version began has no comparison.
  if (report === 'diff' && !run.snapshot.hasModel && !run.evidence.comparison)
    return 'The branch was not reviewed, since no model is set. Only the rules of compatibility ran.';
  if (report === 'sites' && run.sites.all.every((site) => site.origin !== 'search' || site.rank === 'elsewhere'))
    return 'The report is empty: no place was found to belong to the entity.';
  if (report !== 'checks') return undefined;
  const ran = checks.filter((check) => check.outcome !== 'not-run' && !check.alreadyFailing);
  const unchecked = changed.filter((repo) => !ran.some((check) => check.repo === repo || !check.repo));
  return unchecked.length
    ? `The branch was not validated in ${unchecked.join(', ')}: no check ran there, other than any that fail on the base too. Add "checks" to the workspace.`
    : undefined;
}

function describeOpen(open: SiteResult[]): string[] {
  const [first] = open;
  if (!first) return [];
  const where = `${open.length > 1 ? 'the first ' : ''}at ${fileKey(first)}:${first.line}`;
  const hints = open.filter(({ basis }) => basis === 'hint').length;
  const share =
    hints === open.length
      ? hints > 1
        ? 'All are candidates'
        : 'It is a candidate'
      : `${hints} of them ${hints > 1 ? 'are candidates' : 'is a candidate'}`;
  return [
    `${count(open, 'site is', 'sites are')} open, ${where}.`,
    ...(hints ? [`${share}, which code can neither confirm nor rule out.`] : []),
  ];
}

export async function assessRun(
  run: Run<'sites' | 'change' | 'evidence' | 'specialists' | 'shipping'>,
): Promise<Assessment> {
  const { template } = run;
  const checks = listCurrentChecks(run);
  const { sites, changed } = await listSiteResults(run, checks);
  const isListedOnly = ({ basis }: SiteResult) => template.report !== undefined && basis === 'hint';
  const listed = sites.filter((site) => site.outcome === 'open' && isListedOnly(site));
  const open = sites.filter((site) => site.outcome === 'open' && !isListedOnly(site));
  const failed = checks.filter(isBlamed);
  const isUnchecked = changed.some((repo) => !getRepo(run, repo).checks.length && !getRepo(run, repo).ci.length);
  const lacksCommand = template.stages.some(({ command }) => command && !run.snapshot.workspace.commands[command]);
  const pending = checks.filter((check) => check.pending);
  const allPassed = checks.length > 0 && checks.every((check) => check.outcome === 'passed' || check.pending);
  const isSound = changed.length > 0 && !isUnchecked && !lacksCommand && allPassed;
  const facts = {
    verified: isSound && !pending.length && !run.shipping.following?.conflicted.length,
    isSound,
    sites,
    checks,
    changed,
  };
  const problems = [
    ...describeOpen(open),
    ...(failed.length ? [`${failed.map(checkKey).join(', ')} ${failed.length === 1 ? 'fails' : 'fail'}.`] : []),
    ...(run.evidence.proof?.outcome === 'failed' ? ['The proof fails.'] : []),
    ...(run.change.dropped?.length && !(await listChangedFiles(run)).length
      ? ['Every edit has been dropped, so there is nothing to merge.']
      : []),
    ...[explainEmptyReport(run, checks, changed) ?? []].flat(),
  ];
  const compared = run.evidence.comparison?.summary;
  if (problems.length) return { ...facts, status: 'needs-attention', summary: phrase(' ', compared, ...problems) };
  if (compared) return { ...facts, status: 'succeeded', summary: compared };
  if (template.report) {
    const more = listed.length
      ? ` It lists ${count(listed, 'candidate', 'candidates')} that code could not settle.`
      : '';
    return { ...facts, status: 'succeeded', summary: `The report is written. Nothing was changed.${more}` };
  }
  if (changed.length) {
    const unsound = isUnchecked ? 'a changed repository has no checks' : 'not every check ran and passed';
    const doubt = isSound ? `${pending.map(checkKey).join(', ')} cannot count yet` : unsound;
    const searched = template.removes ? ` ${describeSearch(run)}` : '';
    const summary = `${count(changed, 'repository', 'repositories')} changed. ${facts.verified ? 'Every check passed.' : `It is not verified: ${doubt}.`}${searched}`;
    return { ...facts, status: 'succeeded', summary };
  }
  const adds = listInputNames(run.request, template.search?.adds);
  const stands = (name: string) =>
    run.sites.all.some(
      ({ rank, role, present }) =>
        rank === 'edit' && role !== 'describes' && role !== 'tests' && present?.includes(name),
    );
  return adds.length > 0 && adds.every(stands)
    ? { ...facts, status: 'exists', summary: template.alreadyThere.meaning }
    : {
        ...facts,
        status: 'needs-attention',
        summary: 'Nothing was changed: every site was skipped. Read the reasons, or name another precedent.',
      };
}
