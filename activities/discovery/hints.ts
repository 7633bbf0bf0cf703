import type { FileRef, Site } from '../../contracts/site.js';
import type { Source } from '../syntax/sources.js';
import { type Entity, nameKey } from './entity.js';
import type { Place } from './place.js';

/** What is known of the entity when its candidates are put in order. */
export interface EntityFacts {
  entity: Entity;
  /** The keys of its fields, less the followed ones. */
  fields: Set<string>;
  /** The types that its own code takes the value from. */
  origins: Set<string>;
  /** The followed name is in so few files that it is likely to mean one thing throughout. */
  isRare: boolean;
}

interface Candidate {
  source: Source;
  /** Absent where the file lacks the followed name. */
  place?: Place;
}

const LONGEST_LIST = 30_000;

export function countFields({ source, place }: Candidate, { fields }: Pick<EntityFacts, 'fields'>): number {
  const { start = 0, end = Infinity } = place?.list ?? {};
  const words = source.text.slice(start, Math.min(end, start + LONGEST_LIST)).match(/\w+/g) ?? [];
  return [...new Set([...new Set(words)].map(nameKey))].filter((key) => fields.has(key)).length;
}

/** Whether so many of the entity's fields stand in one place that it may well be the entity under another name. */
export const hasMostFields = (count: number, { fields }: Pick<EntityFacts, 'fields'>) =>
  count >= Math.min(8, Math.max(2, fields.size / 2));

export const fitPath = ({ path }: FileRef, entity: Entity) =>
  Math.max(
    ...path
      .replace(/\.\w+$/, '')
      .split('/')
      .map((part) => (entity.isNamed(part) ? 2 : entity.fit(part).share)),
  );

const naming = new WeakMap<Source, string | undefined>();

function findNaming(source: Source, entity: Entity): string | undefined {
  if (!naming.has(source)) {
    const keys = entity.needles.map(nameKey);
    const words = [...new Set(source.text.match(/\w+/g))];
    naming.set(
      source,
      words.find((word) => keys.some((key) => nameKey(word).includes(key)) && entity.fit(word).share === 1),
    );
  }
  return naming.get(source);
}

/** Each says why a place may be the entity's, or nothing. They find and order candidates, and decide nothing. */
export const HINTS: {
  name: string;
  weight: number;
  explain(candidate: Candidate, known: EntityFacts): string | false | undefined;
}[] = [
  {
    name: 'origin',
    weight: 4,
    explain: ({ place }, { origins, entity }) =>
      place?.containers.some(({ names }) => names.some((name) => origins.has(name))) &&
      `${entity.names.join(', ')} takes the value from this type`,
  },
  {
    name: 'neighbours',
    weight: 3,
    explain(candidate, known) {
      const count = countFields(candidate, known);
      return hasMostFields(count, known) && `it stands among ${count} other fields of ${known.entity.names.join(', ')}`;
    },
  },
  {
    name: 'declaration',
    weight: 2,
    explain({ place }, { entity }) {
      const names = [
        place?.receiver?.name,
        place?.receiver?.type,
        ...(place?.containers.flatMap((container) => container.names) ?? []),
      ];
      const name = names.find((each) => each && entity.fit(each).share > 0.5);
      return name && `${name} is named like ${entity.names.join(', ')}`;
    },
  },
  {
    name: 'path',
    weight: 2,
    explain: ({ source }, { entity }) => fitPath(source, entity) >= 1 && `the path names ${entity.names.join(', ')}`,
  },
  {
    name: 'mention',
    weight: 1,
    explain({ source }, { entity }) {
      const word = findNaming(source, entity);
      return word && `the file names ${word}`;
    },
  },
  { name: 'rarity', weight: 1, explain: ({ place }, { isRare }) => place && isRare && 'few files have the name' },
];

const LIKELY = 4;
const NEAR = 2;

/** A candidate's score, its rank and the two best reasons for them. */
export function weigh(candidate: Candidate, known: EntityFacts): { score: number; rank: Site['rank']; why: string } {
  const given = HINTS.flatMap(({ weight, explain }) => {
    const why = explain(candidate, known);
    return why ? { weight, why } : [];
  });
  const score = given.reduce((sum, { weight }) => sum + weight, 0);
  const isKept = !['foreign', 'generated', 'released'].includes(candidate.source.category);
  const rank = !isKept || score < NEAR ? 'elsewhere' : score < LIKELY ? 'consider' : 'edit';
  return {
    score,
    rank,
    why: given
      .slice(0, 2)
      .map(({ why }) => why)
      .join(', and '),
  };
}
