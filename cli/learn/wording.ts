import { stripVTControlCharacters } from 'node:util';
import { maskSecrets } from '../../activities/text/secrets.js';
import type { Group } from './groups.js';
import { unique } from './observations.js';

const LONGEST = 240;

/** Text from a log, a model or a person as one short line, with no secret and nothing unseen in it. */
export function shortened(text: string): string {
  const line = maskSecrets(stripVTControlCharacters(text))
    .replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ')
    .trim();
  const characters = [...line];
  return characters.length > LONGEST ? `${characters.slice(0, LONGEST).join('')}…` : line;
}

/** A code span that nothing inside it can close. */
const quoted = (text: string) => `\`${shortened(text).replaceAll('`', "'")}\``;

function describePlace(group: Group): string {
  const paths = unique(group.flatMap(({ paths }) => paths));
  const more = paths.length > 2 ? ' and the like' : '';
  return paths.length ? `${paths.slice(0, 2).map(quoted).join(', ')}${more}` : 'the code';
}

/** What a person did with `revise`, or by a commit of their own, by the lesson's rule. */
const REVISED: Record<string, string | undefined> = {
  drop: 'dropped the edit to',
  take: 'wanted the change, which a run had left out, in',
  skip: 'said that no change was needed in',
  revision: 'read a finished change, and asked:',
};

/** What a specialist is told of a group. The oldest case speaks for it, so that a later run seldom alters the line. */
export function wordLesson(group: Group): string {
  const [{ kind, rule = '', repo = '', text }] = group;
  const mend = group.find((each) => each.mend)?.mend;
  const advice = mend ? `The mend was: ${quoted(mend)}` : 'Rule that out before you finish.';
  switch (kind) {
    case 'check':
      return `After a change to ${describePlace(group)}, the check ${quoted(rule)} failed with ${quoted(text)}. ${advice}`;
    case 'finding':
      return `In ${quoted(repo)}, a change to ${describePlace(group)} was faulted by ${quoted(rule)}: ${quoted(text)}. ${advice}`;
    case 'departure':
      return `Runs have had to depart from the request: ${quoted(text)}. Decide alike where that reason holds.`;
    case 'correction': {
      if (REVISED[rule]) return `A person ${REVISED[rule]} ${quoted(text)}. Do likewise where the same holds.`;
      const told = unique(group.flatMap(({ specialists }) => specialists)).join(', ');
      return `A person ${rule === 'rejection' ? 'rejected a change, saying' : `told ${told}`}: ${quoted(text)}`;
    }
  }
}
