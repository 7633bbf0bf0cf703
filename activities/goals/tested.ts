import { namesIn } from '../../contracts/request.js';
import type { PinnedRun } from '../state/pinned.js';
import { splitWords } from '../syntax/spellings.js';
import { listTests } from './annotations.js';
import { expectOnlyAffected } from './expectations.js';
import type { Goal } from './goal.js';
import type { Place } from './places.js';
import { holdsForEach, keepOwnEntries } from './places.js';

/** The generic tests that `expect` names, as `not_null` in "It is never null". Anything else in it matches no test. */
function listWantedTests(run: PinnedRun): string[] {
  const FILLER = ['it', 'they', 'is', 'are', 'be', 'must', 'should', 'always', 'a', 'test'];
  return namesIn(run.request, 'expect')
    .flatMap((text) => text.split(/,|;|\band\b/))
    .map((part) => splitWords(part.replace(/\bnever\b/i, 'not')).filter((word) => !FILLER.includes(word)))
    .flatMap((words) => (words.length ? words.join('_') : []));
}

/** Each column has the tests that the input `expect` names. */
export const tested: Goal = {
  holdsAlready: (run, found) =>
    holdsForEach(run, found, (places) => {
      const wanted = listWantedTests(run);
      const tests = keepOwnEntries(run, places).map(({ entry }) => (entry ? listTests(entry) : []));
      const has = (own: ReturnType<typeof listTests>) =>
        own.length > 0 && wanted.every((name) => own.some((test) => test.isPlain && test.name === name));
      const isAsserted = ({ site, text }: Place) =>
        site.role === 'tests' && /^\s*(self\.)?(assert|expect\()/i.test(text.split('\n')[site.line - 1] ?? '');
      return tests.length ? tests.every(has) : !wanted.length && places.some(isAsserted);
    }),
  expect: expectOnlyAffected,
};
