/** A verdict, in sentences. */
import pluralize from 'pluralize';
import type { Evidence } from '../../contracts/result.js';
import { fileKey } from '../../contracts/site.js';
import type { Flow } from '../flow/graph/flow.js';
import type { Relation } from '../flow/graph/nodes.js';
import { getRelation } from '../flow/questions/route.js';
import type { Remark, Verdict } from '../flow/verdict/index.js';

const NOUNS: Partial<Record<Relation['kind'], string>> = {
  table: 'table',
  seed: 'table',
  message: 'message',
  record: 'record',
};
const MOST_NAMED = 10;

function count(relations: Relation[]): string {
  const nouns = new Set(relations.map(({ kind }) => NOUNS[kind] ?? 'model'));
  return `${relations.length} ${[...nouns].map((noun) => pluralize(noun, relations.length)).join(' and ')}`;
}

const FAULTS: [rules: Remark['rule'][], lead: string][] = [
  [['not-arrived', 'still-there'], 'the change is not complete in'],
  [['broken'], 'the change breaks'],
  [['changed'], 'other columns changed in'],
  [['spread'], 'a column that was not asked for is in'],
];

function nameSome(names: string[]): string {
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return `${names.slice(0, MOST_NAMED).join(', ')}${more}`;
}

/** A clause for each kind of failure. */
const nameFaults = (failures: Remark[]) =>
  FAULTS.flatMap(([rules, lead]) => {
    const names = new Set(failures.filter(({ rule }) => rules.includes(rule)).map(({ relation }) => relation));
    return names.size ? `${lead} ${nameSome([...names])}` : [];
  });

export function stateVerdict(flow: Flow, { failures, judgements, unseen, arrivals, compared }: Verdict): Evidence[] {
  const repos = new Set(
    [...arrivals.flatMap(({ expected }) => expected), ...compared, ...failures].map(({ place }) => place.repo),
  );
  return [...repos].flatMap((repo): Evidence[] => {
    const own = <Item extends Pick<Remark, 'place'>>(items: Item[]) => items.filter(({ place }) => place.repo === repo);
    const some = (outcome: Evidence['outcome'], lead: string, remarks: Remark[]): Evidence[] => {
      const texts = own(remarks).map(
        ({ place, message }) => `${lead}${message.replace(/\.$/, '')} (${fileKey(place)}:${flow.findLine(place)}).`,
      );
      const more = texts.length > MOST_NAMED ? [`${lead}${texts.length - MOST_NAMED} more such places.`] : [];
      return [...texts.slice(0, MOST_NAMED), ...more].map((text) => ({ repo, kind: 'flow', outcome, text }));
    };
    const arriving = arrivals
      .filter(({ expected }) => own(expected).length)
      .map(({ field, arrived, expected, assumed }) => {
        const given = [...new Set(assumed.map((column) => `${getRelation(column).name} has ${column.name}`))];
        const condition = given.length ? `, if ${nameSome(given)}` : '';
        return `${field} arrives in ${own(arrived).length} of ${count(own(expected))}${condition}`;
      });
    const hasFailed = own(failures).length > 0;
    const isUntouched = own(failures).every(({ rule }) => rule === 'not-arrived' || rule === 'still-there');
    const isShort = arrivals.some(({ arrived, expected }) => own(arrived).length < own(expected).length);
    // A count that falls short has said that already.
    const faults = nameFaults(own(failures).filter(({ rule }) => !isShort || rule !== 'not-arrived'));
    const clauses = [...faults, ...(isUntouched ? ['no other column changed'] : [])];
    const lead = arriving.length ? arriving : hasFailed ? [] : ['Every reference still resolves'];
    const sentence = `${[...lead, ...clauses].join('; ')}.`;
    const text = lead.length ? sentence : sentence.replace(/^./, (first) => first.toUpperCase());
    return [
      { repo, kind: 'flow', outcome: hasFailed ? 'failed' : isShort ? 'unknown' : 'passed', text },
      ...some('failed', '', failures),
      ...some('unknown', 'Left to judgement: ', judgements),
      ...some('unknown', 'Not seen: ', unseen),
    ];
  });
}

export const stateLeftOut = (relations: Relation[]): Evidence[] =>
  [...new Set(relations.map(({ place }) => place.repo))].map((repo) => {
    const names = relations.filter(({ place }) => place.repo === repo).map(({ name }) => name);
    const text = `By a person's choice, it does not reach ${nameSome(names)}.`;
    return { repo, kind: 'flow', outcome: 'passed', text };
  });
