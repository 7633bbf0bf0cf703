import { namesIn } from '../../contracts/request.js';
import type { Discovery } from '../../contracts/site.js';
import { buildEntityMatcher } from '../discovery/entity.js';
import { openTrees } from '../state/change.js';
import type { Run } from '../state/run.js';
import { openSources } from '../syntax/sources.js';
import { sameName } from '../syntax/spellings.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';

/** Whether a file in such a folder names the entity, each column, and the numbers of the request. */
export async function hasJob(run: Run<'change'>, { follow }: Discovery, pattern: RegExp): Promise<boolean> {
  const { request } = run;
  const entity = buildEntityMatcher(request.entity ?? []);
  // A file that is merely called `alerts`, or a model in such a folder, is a table like any other.
  const isKeptAsOne = (path: string) => {
    const folders = path.split('/').slice(0, -1);
    return folders.some((folder) => pattern.test(folder)) && !folders.includes('models') && !path.endsWith('.md');
  };
  // Another threshold or another date makes it another job.
  const terms = Object.entries(run.template.inputs)
    .flatMap(([name, { kind }]) => (kind === 'text' ? namesIn(request, name) : []))
    .flatMap((text) => text.toLowerCase().match(/\d+(?:[.-]\d+)*|\bnull\b/g) ?? []);
  const sources = await openSources(openTrees(run));
  const files = await sources.read(sources.all.filter(({ path }) => isKeptAsOne(path)));
  const covers = (column: string, text: string) => {
    const code = text.replace(/^\s*(#|\/\/|--).*/gm, '');
    const words: string[] = code.match(/\d+(?:[.-]\d+)*|\w+/g) ?? [];
    const isEntity = (word: string) => entity.fit(word).share === 1 && entity.fit(word).extra === 0;
    const hasTerm = (term: string) => words.some((word) => word.toLowerCase() === term);
    return words.some((word) => sameName(word, column)) && words.some(isEntity) && terms.every(hasTerm);
  };
  return follow.length > 0 && follow.every((column) => files.some(({ text }) => covers(column, text)));
}

/** A folder that matches the template's own `pattern` has a file for the column. */
export const covered: Goal = {
  holdsAlready: (run, found) => hasJob(run, found, new RegExp(run.template.alreadyThere.pattern ?? '', 'i')),
  expect: expectOnlyAffected,
};
