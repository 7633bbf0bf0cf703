import { BadInput } from '../../contracts/bad-input.js';
import type { SiteResult } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import { isMatterOfJudgement, toWaiver } from '../corrections/waivers.js';
import { addLesson, addWaivers } from '../state/people.js';
import { getSpecialistName } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { addSite, amendSite, settleByPerson, type TrackedSite } from '../state/sites.js';
import { listSome, type Named } from './places.js';

const isFailure = ({ origin, raisedBy: rule = '', isByName }: TrackedSite) =>
  origin === 'check' || (origin === 'compatibility' && !isMatterOfJudgement({ rule, isByName }));

/** Settles `open` sites as not needed. What a check or a parser has found to fail is not for a person to settle. */
export function skipSites(run: Run<'sites' | 'change' | 'people'>, named: Named, open: SiteResult[]): void {
  const { label, files, line } = named;
  const inFiles = open.filter((site) => files.some((file) => fileKey(file) === fileKey(site)));
  const chosen = inFiles.filter((site) => line === undefined || site.line === line);
  if (!chosen.length)
    throw new BadInput(
      `${label}: no site is open at that line. The file's are at ${listSome(inFiles.map((site) => site.line))}.`,
    );
  const sites = chosen.flatMap(({ repo, path, line, reason, owner }) => {
    const own = run.sites.all.filter(
      (site) =>
        fileKey(site) === fileKey({ repo, path }) &&
        site.line === line &&
        site.outcome !== 'changed' &&
        site.byPerson !== 'dropped',
    );
    return own.length ? own : addSite(run, { repo, path, line, reason, owner, rank: 'edit', origin: 'finding' });
  });
  const failure = sites.find(isFailure);
  if (failure) {
    throw new BadInput(
      `${label}: a failure cannot be skipped. ${failure.reason} Drop the edit that causes it, or mend it on the branch.`,
    );
  }
  for (const site of sites.filter(({ byPerson }) => byPerson !== 'skipped')) {
    const { repo, path, owner, origin, raisedBy: rule = '', reason } = site;
    if (origin === 'compatibility') {
      addWaivers(run, [toWaiver({ repo, path, rule, message: reason })]);
      amendSite(site, { origin: 'finding' });
    }
    settleByPerson(site, 'skipped', `A person says that this is not needed. ${reason}`);
    const specialist = owner && getSpecialistName(owner);
    addLesson(run, { kind: 'correction', rule: 'skip', specialist, knowledge: [], repo, path, text: fileKey(site) });
  }
}
