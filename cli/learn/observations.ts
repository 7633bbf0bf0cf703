import { getSpecialistName } from '../../activities/state/pinned.js';
import { listInputNames } from '../../contracts/request.js';
import { checkKey, type Lesson, type Result, type SiteResult } from '../../contracts/result.js';

/** One thing that went wrong in one run, or that a person set right. */
export interface Observation {
  runId: string;
  kind: Lesson['kind'] | 'departure';
  /** The check's name or the finding's rule. */
  rule?: string;
  repo?: string;
  /** Those who would have done better for knowing it. */
  specialists: string[];
  paths: string[];
  text: string;
  mend?: string;
  /** The names that the request chose, which say nothing about the kind of trouble. */
  names: string[];
}

type Seen = Omit<Observation, 'runId' | 'names'>;

export const unique = <Item>(items: Item[]) => [...new Set(items)];

/** Review reads every change, so it hears of what has no owner. */
function findConcerned(sites: SiteResult[], owners = sites.flatMap(({ owner }) => owner ?? [])) {
  return {
    specialists: owners.length ? unique(owners.map(getSpecialistName)) : ['review'],
    paths: unique(sites.map(({ path }) => path).filter((path) => path !== '.')),
  };
}

const listChangedSites = ({ sites }: Result, repo: string) =>
  sites.filter((site) => site.outcome === 'changed' && (!repo || site.repo === repo));

const listOwnedSites = ({ sites }: Result, specialist: string) =>
  sites.filter(({ owner }) => owner !== undefined && getSpecialistName(owner) === specialist);

/** The line of a log that says what is wrong, as against those that say what ran or how many failed. */
function findErrorLine(log: string): string {
  const lines = log.split(/[\r\n]+/).filter((line) => /\p{L}/u.test(line));
  const cues = [/(error|exception)\b[^:]{0,20}: *\S/i, /^\S+:\d+\b.*\p{L}/u, /error|fail|missing|unknown|expected/i];
  return cues.map((cue) => lines.find((line) => cue.test(line))).find(Boolean) ?? lines.at(-1) ?? '';
}

function observeLessons(result: Result): Seen[] {
  return result.lessons.map(({ kind, specialist, repo, path, rule, text, mend }) => {
    const owners = specialist ? [specialist] : result.stages.flatMap(({ specialists }) => specialists);
    const { specialists, paths } = findConcerned(specialist ? listOwnedSites(result, specialist) : [], owners);
    const said = kind === 'check' ? findErrorLine(text) : text;
    return { kind, rule, repo, specialists, paths: path && path !== '.' ? [path] : paths, text: said, mend };
  });
}

const observeFailedChecks = (result: Result): Seen[] =>
  result.checks
    .filter(({ outcome, alreadyFailing }) => outcome === 'failed' && !alreadyFailing)
    .map(({ repo, name, excerpt = '' }) => ({
      kind: 'check',
      rule: checkKey({ repo, name }),
      repo,
      text: findErrorLine(excerpt),
      ...findConcerned(listChangedSites(result, repo)),
    }));

const observeOpenFindings = ({ review, sites }: Result): Seen[] =>
  review.findings
    .filter(({ resolved }) => !resolved)
    .map(({ rule, repo, path, message }) => ({
      kind: 'finding',
      rule,
      repo,
      text: message,
      ...findConcerned(sites.filter((site) => site.repo === repo && site.path === path)),
    }));

const observeDepartures = (result: Result): Seen[] =>
  result.decisions.notes
    .filter(({ kind }) => kind === 'departure')
    .map(({ by, text }) => ({
      kind: 'departure',
      text,
      ...findConcerned(listOwnedSites(result, getSpecialistName(by)), [by]),
    }));

export function observeRun(result: Result): Observation[] {
  const { runId, request } = result;
  const seen = [observeLessons, observeFailedChecks, observeOpenFindings, observeDepartures].flatMap((from) =>
    from(result),
  );
  return seen
    .filter(({ text }) => text.trim())
    .map((each) => ({
      ...each,
      runId,
      names: ['fields', 'field', 'event'].flatMap((key) => listInputNames(request, key)),
    }));
}
