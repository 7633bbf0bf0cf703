import { listInputNames } from '../../contracts/request.js';
import type { Discovery } from '../../contracts/site.js';
import { buildEntityMatcher } from '../discovery/entity.js';
import { openTrees } from '../state/change.js';
import type { Run } from '../state/run.js';
import { openSources } from '../syntax/sources.js';
import { sameName } from '../syntax/spellings.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';

/** A file that is merely called `alerts`, or a model in such a folder, is a table like any other. */
function isJob(path: string, pattern: RegExp): boolean {
  const folders = path.split('/').slice(0, -1);
  return folders.some((folder) => pattern.test(folder)) && !folders.includes('models') && !path.endsWith('.md');
}

const splitCode = (text: string): string[] =>
  text.replace(/^\s*(#|\/\/|--).*/gm, '').match(/\d+(?:[.-]\d+)*|\w+/g) ?? [];

/** The files in such folders, each with whether it names the entity. */
async function readJobs(run: Run<'change'>, pattern: RegExp) {
  const entity = buildEntityMatcher(run.request.entity ?? []);
  const isEntity = (word: string) => entity.fit(word).share === 1 && entity.fit(word).extra === 0;
  const sources = await openSources(openTrees(run));
  const files = await sources.read(sources.all.filter(({ path }) => isJob(path, pattern)));
  return files.map(({ repo, path, text }) => {
    const words = splitCode(text);
    return { repo, path, words, isOwn: words.some(isEntity) };
  });
}

/** The job to add to, or to model a new one on: the entity's own or, failing that, the last of any. */
export async function findJob(run: Run<'change'>, { follow }: Discovery, pattern: RegExp) {
  const jobs = (await readJobs(run, pattern)).filter(
    ({ path, words }) => words.length && !/(^|\/)[._][^/]*$/.test(path),
  );
  const own = jobs.filter(({ isOwn }) => isOwn);
  const job =
    own.find(({ words }) => words.some((word) => follow.some((name) => sameName(word, name)))) ??
    own.at(-1) ??
    jobs.at(-1);
  return job && { repo: job.repo, path: job.path, line: 1 };
}

/** Whether a file in such a folder names the entity, each column, and the numbers of the request. */
export async function hasJob(run: Run<'change'>, { follow }: Discovery, pattern: RegExp): Promise<boolean> {
  const { request } = run;
  // Another threshold or another date makes it another job.
  const terms = Object.entries(run.template.inputs)
    .flatMap(([name, { kind }]) => (kind === 'text' ? listInputNames(request, name) : []))
    .flatMap((text) => text.toLowerCase().match(/\d+(?:[.-]\d+)*|\bnull\b/g) ?? []);
  const jobs = (await readJobs(run, pattern)).filter(
    ({ isOwn, words }) => isOwn && terms.every((term) => words.some((word) => word.toLowerCase() === term)),
  );
  return (
    follow.length > 0 &&
    follow.every((column) => jobs.some(({ words }) => words.some((word) => sameName(word, column))))
  );
}

/** A folder that matches the template's own `pattern` has a file for the column. */
export const covered: Goal = {
  holdsAlready: (run, found) => hasJob(run, found, new RegExp(run.template.alreadyThere.pattern ?? '', 'i')),
  findHome: (run, found) => findJob(run, found, new RegExp(run.template.alreadyThere.pattern ?? '', 'i')),
  expect: expectOnlyAffected,
};
