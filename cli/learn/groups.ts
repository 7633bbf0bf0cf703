import { split } from 'change-case';
import { hash } from '../../activities/store/hash.js';
import { type Observation, unique } from './observations.js';

/** Observations of one trouble, oldest first. */
export type Group = [Observation, ...Observation[]];

/** The share of their words that two texts must have in common. In a person's, one word can turn the sense round. */
const ALIKE: Record<Observation['kind'], number> = { check: 0.6, finding: 0.6, departure: 0.6, correction: 1 };
const LOOKED_AT = 1000;

const PATH_OR_NUMBER = /\S*\/\S*|\S+:\d+|\b\d+\b/g;

/** A text's words, less what differs from run to run: the requested names, and a program's paths and numbers. */
function extractWords({ kind, text, names }: Observation): Set<string> {
  const lowered = (from: string) => split(from).map((word) => word.toLowerCase());
  const requested = new Set(names.flatMap(lowered));
  const head = text.slice(0, LOOKED_AT);
  const words = lowered(kind === 'correction' ? head : head.replace(PATH_OR_NUMBER, ' '));
  const telling = words.filter((word) => !requested.has(word));
  return new Set(telling.length ? telling : [text]);
}

function measureSimilarity(a: Set<string>, b: Set<string>): number {
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared / (a.size + b.size - shared);
}

/** A check's name says its repository already, whichever file was to blame. */
const buildTopicKey = ({ kind, rule, repo }: Observation) => JSON.stringify([kind, rule, kind === 'check' ? '' : repo]);

/** The same for the same trouble in any run. A page holds it to say that the trouble is learnt. */
export const hashObservation = (observation: Observation) =>
  hash([buildTopicKey(observation), [...extractWords(observation)].sort()]).slice(0, 8);

export const listRuns = (group: Group) => unique(group.map(({ runId }) => runId));

/** A person's word or a mend teaches something at once. A failure that nobody mended must recur first. */
const teaches = (group: Group) =>
  listRuns(group).length > 1 || group.some(({ kind, mend }) => kind === 'correction' || mend);

/** Groups like with like, and keeps the groups that teach something, those of the most runs first. */
export function groupObservations(observations: Observation[]): Group[] {
  const found: { topic: string; words: Set<string>; group: Group }[] = [];
  for (const observation of observations) {
    const topic = buildTopicKey(observation);
    const words = extractWords(observation);
    const like = found.find(
      (each) => each.topic === topic && measureSimilarity(each.words, words) >= ALIKE[observation.kind],
    );
    if (like) like.group.push(observation);
    else found.push({ topic, words, group: [observation] });
  }
  return found
    .map(({ group }) => group)
    .filter(teaches)
    .sort((a, b) => listRuns(b).length - listRuns(a).length);
}
