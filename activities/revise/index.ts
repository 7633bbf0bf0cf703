/** Applies what a person wants otherwise to the state of a run that has ended. The run's next execution does the rest. */

import { BadInput } from '../../contracts/bad-input.js';
import { partKey } from '../../contracts/merge-order.js';
import type { ReviseInput } from '../../contracts/revision.js';
import { fileKey } from '../../contracts/site.js';
import { canEdit } from '../../contracts/specialist.js';
import { listMembers, ungroup } from '../corrections/groups.js';
import { findStage } from '../owners/choose.js';
import { assessRun } from '../result/assess.js';
import { findPart, isOpen } from '../ship/parts.js';
import { listChangedFiles } from '../state/change.js';
import { addLesson, addRevision } from '../state/people.js';
import { getSpecialist } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { addOnTopFromNow, setAside } from '../state/shipping.js';
import { addSite, isCandidate, readDiscovery, releaseHeld, type TrackedSite } from '../state/sites.js';
import { maskSecrets } from '../text/secrets.js';
import { dropEdits } from './drop.js';
import { resetEmptied } from './on-top.js';
import { type Named, readPlace } from './places.js';
import { skipSites } from './skip.js';
import { canBeTaken, takeSites } from './take.js';
import { takeInBranches } from './take-in.js';

function refuseUnfit(run: Run, { text }: ReviseInput): void {
  const { id } = run.ref;
  if (run.template.report) throw new BadInput(`The run ${id} is a report, which has no change to revise.`);
  if (!run.decisions.agreed) {
    const why = run.evidence.ended?.summary ?? '';
    throw new BadInput(`The run ${id} ended before it had any sites, so there is nothing to revise. ${why}`.trim());
  }
  if (text && !run.settings.model) {
    throw new BadInput(
      'Words need a model, and none is set. Set FIELDWORK_MODEL where the worker runs, or name places to drop, take or skip.',
    );
  }
}

/** What has been merged is past revising. So is what a closed pull request holds, until `resume` opens another. */
function refuseClosed(run: Run, named: Named[]): void {
  const { earlier = [], landed } = run.shipping;
  const { id } = run.ref;
  const explain = (isMerged: boolean) =>
    isMerged
      ? 'is merged. Ask for the further change in a new request.'
      : `is in a closed pull request. Open that again, or \`fieldwork resume ${id}\` opens another.`;
  if (earlier.length && !earlier.some((each) => isOpen(run, each)))
    throw new BadInput(`The change of ${id} ${explain(earlier.every((each) => landed[partKey(each)]))}`);
  for (const { label, files } of named) {
    for (const { repo, path } of files) {
      const own = earlier.filter((each) => each.repo === repo);
      const part = own.find((each) => each.part === findPart(run, repo, path)) ?? own.at(-1);
      if (part && !isOpen(run, part))
        throw new BadInput(`${label}: the change to ${partKey(part)} ${explain(partKey(part) in landed)}`);
    }
  }
}

/** A file has one owner, and words may be about any file, so every owner hears them. */
async function handOutWords(run: Run, text: string): Promise<void> {
  const changed = await listChangedFiles(run);
  const editors = [...new Set(Object.values(run.sites.owners))].filter((each) => canEdit(getSpecialist(run, each)));
  const reason = `A person has read the diff, and asks: ${JSON.stringify(text)} Do what of that falls to you.`;
  for (const owner of editors.length ? editors : [run.template.owner]) {
    const own = changed.find((file) => run.sites.owners[fileKey(file)] === owner);
    const { repo = Object.keys(run.change.commits)[0] ?? '', path = '.' } = own ?? changed[0] ?? {};
    const stage = findStage(run, owner);
    addSite(run, {
      repo,
      path,
      line: 1,
      rank: 'edit',
      origin: 'task',
      byPerson: 'taken',
      basis: 'judgement',
      owner,
      stage,
      reason,
    });
  }
  addLesson(run, { kind: 'correction', rule: 'revision', knowledge: [], text });
}

export async function revise(run: Run, revision: ReviseInput): Promise<void> {
  refuseUnfit(run, revision);
  setAside(run);
  addOnTopFromNow(run);
  await takeInBranches(run);

  refuseClosed(run, []);
  const candidates = (await readDiscovery(run)).sites.filter(isCandidate);
  const listOpen = async () => (await assessRun(run)).sites.filter(({ outcome }) => outcome === 'open');
  const listFiles = (sites: TrackedSite[]) => sites.flatMap((site) => listMembers(site, candidates));
  const [changed, open] = [await listChangedFiles(run), await listOpen()];
  const groups = run.sites.all.filter((site) => site.standsFor && open.some((each) => fileKey(each) === fileKey(site)));
  const drop = revision.drop.map((each) => readPlace('drop', each, changed, 'an edit'));
  const take = revision.take.map((each) =>
    readPlace('take', each, listFiles(run.sites.all.filter(canBeTaken)), 'a site to take up'),
  );
  const skip = revision.skip.map((each) => readPlace('skip', each, [...open, ...listFiles(groups)], 'an open site'));
  refuseClosed(run, [...drop, ...take]);
  refuseContradiction(take, [...drop, ...skip]);

  ungroup(
    run,
    [...drop, ...take, ...skip].flatMap(({ files }) => files),
    candidates,
  );
  const openApart = await listOpen();
  for (const named of skip) skipSites(run, named, openApart);
  if (skip.length) releaseHeld(run);
  await dropEdits(run, drop);
  for (const named of take) await takeSites(run, named);
  await resetEmptied(run);
  const text = revision.text && maskSecrets(revision.text);
  if (text) await handOutWords(run, text);
  addRevision(run, [...(text ? [text] : []), ...[...drop, ...take, ...skip].map(({ label }) => label)]);
}

function refuseContradiction(take: Named[], others: Named[]): void {
  for (const one of take) {
    const other = others.find(
      ({ files, line }) =>
        (line === undefined || one.line === undefined || line === one.line) &&
        files.some((file) => one.files.some((each) => fileKey(each) === fileKey(file))),
    );
    if (other)
      throw new BadInput(
        `${one.label}: "${other.label}" asks the opposite there. Give each its line, or leave one out.`,
      );
  }
}
