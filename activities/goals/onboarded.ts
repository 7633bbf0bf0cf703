import { type Finding, fileKey, type Search } from '../../contracts/site.js';
import { type Drafted, draftParts, type Part } from '../counterparts/index.js';
import { applyEdits } from '../flow/source/place.js';
import { whyLocked } from '../owners/send.js';
import { findParts } from '../search/onboarding.js';
import { buildSearch } from '../search/question.js';
import { listChangedFiles, moveTo, openTree } from '../state/change.js';
import { getDecisions } from '../state/decisions.js';
import { recordEvidence } from '../state/evidence.js';
import { makeStamp } from '../state/pinned.js';
import { amendSite, claimFile, isLeftOut, readDiscovery, type TrackedSite } from '../state/sites.js';
import { commitFiles } from '../store/commit.js';
import { decodeFile } from '../syntax/encoding.js';
import { findNewError } from '../syntax/parses.js';
import { findName } from '../syntax/spellings.js';
import { added } from './added.js';
import type { Goal, GoalRun } from './goal.js';

const MAPPED = /\b(mapped_column|Column)\(|\bmodels\.Model\b|@Entity\b/;

/** Writes one file's edits, and says why not if it cannot. They are of the file as the run found it. */
async function writeFile(run: GoalRun, repo: string, path: string, edits: NonNullable<Drafted['edits']>) {
  const [old, now] = await Promise.all([
    openTree(run, repo, run.snapshot.start).read(path),
    openTree(run, repo).read(path),
  ]);
  const file = old && decodeFile(old);
  const text = applyEdits(file?.text ?? '', edits);
  const content = file ? file.encode(text) : Buffer.from(text);
  if (now && !(old && now.equals(old)) && !content?.equals(now))
    return `${path} was changed before it could be drafted`;
  if (!content) return `the encoding of ${path} cannot hold the new text`;
  const error = file && findNewError(path, file.text, text);
  return error ? `a plain copy would break the file: ${error}` : { path, content };
}

function judge(part: Part, { edits = [], left, refusal }: Drafted): NonNullable<TrackedSite['draft']> {
  if (refusal)
    return {
      outcome: 'open',
      reason: `${part.name} is ${part.does} here, and ${refusal}. Write the like for ${part.newName}.`,
    };
  if (!edits.length) return { outcome: 'skipped', reason: 'already there' };
  const copied = `copied from ${part.name}${part.newFile ? ` to ${edits[0]?.path}` : ''}`;
  return left ? { outcome: 'open', reason: `${copied}, but ${left}` } : { outcome: 'changed', reason: copied };
}

/** A model's table is not in the database until a migration makes it. */
async function lacksMigration(run: GoalRun, part: Part, parts: Part[]): Promise<boolean> {
  if (!part.hasFields || parts.some(({ repo, does }) => repo === part.repo && does === 'stored')) return false;
  const tree = openTree(run, part.repo, run.snapshot.start);
  const lines =
    (await tree.read(part.path))
      ?.toString()
      .split('\n')
      .slice(part.line - 1, part.lastLine) ?? [];
  return (
    MAPPED.test(lines.join('\n')) && (await tree.paths()).some((path) => /(^|\/)(migrations|alembic)\//.test(path))
  );
}

/** All is planned on the commits that the run began with, so that each stage writes its share of one whole. */
async function draft(run: GoalRun, sites: TrackedSite[]): Promise<void> {
  // How the new one is named and shaped in each place takes judgement, and a model mends such a copy slower than it writes.
  if (run.snapshot.hasModel) return;
  const { follow } = await readDiscovery(run);
  const found = await findParts(run, buildSearch(run) as Search, follow[0] ?? '', run.snapshot.start);
  const drafted = await draftParts(found, ({ repo }, edits) =>
    edits.some(({ path }) => whyLocked(run, { repo, path })) ? 'its file is not one that a draft may write' : undefined,
  );
  const findSite = (part: Part) => sites.find((site) => fileKey(site) === fileKey(part) && site.line === part.line);
  for (const repo of new Set(sites.map((site) => site.repo))) {
    const own = [...drafted].filter(([part]) => part.repo === repo);
    const changes = [];
    for (const path of new Set(
      own.flatMap(([part, { edits = [] }]) => (findSite(part) ? edits.map((edit) => edit.path) : [])),
    )) {
      const writers = own.filter(([, { edits }]) => edits?.some((edit) => edit.path === path));
      const written = await writeFile(
        run,
        repo,
        path,
        writers.flatMap(([, { edits = [] }]) => edits.filter((edit) => edit.path === path)),
      );
      if (typeof written === 'string') for (const [part] of writers) drafted.set(part, { refusal: written });
      else {
        changes.push(written);
        claimFile(run, { repo, path }, writers.map(([part]) => findSite(part)?.owner).find(Boolean) ?? '');
      }
    }
    await moveTo(run, await commitFiles(openTree(run, repo), changes, makeStamp(run, 'Draft')));
  }
  for (const [part, made] of drafted) {
    const site = findSite(part);
    const left =
      made.left ??
      ((await lacksMigration(run, part, found.parts)) ? 'its table needs a migration: write one' : undefined);
    if (site && site.draft?.outcome !== 'open') amendSite(site, { draft: judge(part, { ...made, left }) });
  }
  for (const site of sites.filter((each) => !each.draft)) {
    const reason = `${site.reason} Decide what the new one needs here.`;
    amendSite(site, {
      draft: site.present?.length ? { outcome: 'skipped', reason: 'already there' } : { outcome: 'open', reason },
    });
  }
}

/** Where no part lists fields, some changed file must have each. */
async function findUndeclared(run: GoalRun, name: string): Promise<Finding[]> {
  const changed = await listChangedFiles(run);
  const texts = await Promise.all(
    changed.map(async ({ repo, path }) => (await openTree(run, repo).read(path))?.toString() ?? ''),
  );
  const lacking = (run.request.fields ?? []).filter(
    (field) => !texts.some((text) => findName(text, field.name).length),
  );
  const message = `Nothing declares ${lacking.map((field) => field.name).join(', ')} for ${name} yet.`;
  return changed
    .slice(0, Number(lacking.length > 0))
    .map(({ repo, path }) => ({ repo, path, line: 1, rule: 'counterpart-fields', message }));
}

/** The new event or table is declared, registered, routed and stored wherever its precedent is. */
export const onboarded: Goal = {
  holdsAlready: added.holdsAlready,
  draft,
  expect: added.expect,
  async findMissing(run, { follow: [like] }) {
    const search = buildSearch(run);
    if (!like || !search) return [];
    const { parts } = await findParts(run, search, like);
    const [name = ''] = search.adds;
    // A site that is open has said why, and one that was skipped has a specialist's or a person's reason.
    const isAnswered = (part: Part) =>
      run.sites.all.some(
        (site) =>
          site.origin === 'search' &&
          site.rank === 'edit' &&
          fileKey(site) === fileKey(part) &&
          (site.outcome === 'open' || (site.outcome === 'skipped' && site.basis === 'judgement')),
      );
    const missing = parts.flatMap((part): Finding[] => {
      const { repo, path, line, does, present } = part;
      const message = `${part.name} is ${does} here, and ${part.newName} is not.`;
      if (!present) return isAnswered(part) ? [] : [{ repo, path, line, rule: 'counterpart-missing', message }];
      const fields = part.hasFields ? getDecisions(run).fields.filter((field) => field.repo === repo) : [];
      const lacking = fields.filter((field) => !findName(present.text, field.name).length).map((field) => field.name);
      const at = { repo, path: present.path, line: present.line };
      return lacking.length
        ? [{ ...at, rule: 'counterpart-fields', message: `${part.newName} lacks ${lacking.join(', ')}.` }]
        : [];
    });
    // Parts are matched by their names, so an owner who has looked may say that one is there under another.
    const isWaived = ({ message }: Finding) =>
      run.sites.all.some(({ reason, outcome }) => reason === message && outcome === 'skipped');
    const findings = missing.map((finding) => ({ ...finding, isByName: true }));
    const standing = findings.filter((finding) => !isWaived(finding));
    const leftOut = run.sites.all.filter(isLeftOut).map(fileKey);
    const isWanted = (part: Part) => part.present || !leftOut.includes(fileKey(part));
    const counted = [...new Set(parts.map(({ repo }) => repo))].map((repo) => {
      const own = parts.filter((part) => part.repo === repo && part.does !== 'imported' && isWanted(part));
      const there = own.filter(({ present }) => present).length;
      const does = new Intl.ListFormat('en-GB').format(new Set(own.map((part) => part.does)));
      const isWhole = there === own.length && !findings.some((finding) => finding.repo === repo);
      const outcome = isWhole ? 'passed' : standing.some((finding) => finding.repo === repo) ? 'failed' : 'unknown';
      return {
        repo,
        kind: 'flow',
        outcome,
        text: `${name} is in ${there} of the ${own.length} places where ${like} is ${does}.`,
        count: own.length,
      } as const;
    });
    recordEvidence(run, {
      verdict: [...(run.evidence.verdict ?? []), ...counted.flatMap(({ count, ...each }) => (count ? each : []))],
    });
    return parts.some(({ hasFields }) => hasFields) ? findings : [...findings, ...(await findUndeclared(run, name))];
  },
};
