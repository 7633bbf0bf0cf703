import type { Decisions, FieldDecision } from '../../contracts/decisions.js';
import type { FileRef } from '../../contracts/site.js';
import { sameName } from '../syntax/spellings.js';
import type { Owned } from './owned.js';

/** What all specialists must agree on, and who may still amend it. */
export interface Agreement {
  /** Absent until sites and owners are settled. */
  agreed?: Decisions;
  /** The repositories whose decisions can no longer be amended. */
  fixed: string[];
}

export interface WithDecisions {
  readonly decisions: Owned<Agreement>;
}

const own = ({ decisions }: WithDecisions) => decisions as Agreement;

export const getDecisions = ({ decisions }: WithDecisions): Decisions => decisions.agreed ?? { fields: [], notes: [] };

export function agreeOn(run: WithDecisions, decisions: Decisions): void {
  own(run).agreed = decisions;
}

export function fixDecisions(run: WithDecisions, repos: string[]): void {
  own(run).fixed = [...new Set([...run.decisions.fixed, ...repos])];
}

/** A repository that had no site to edit has no decisions. It takes the fields as the last that has them does. */
export function extendDecisions(run: WithDecisions, repo: string): void {
  const { fields } = getDecisions(run);
  if (fields.some((each) => each.repo === repo)) return;
  const last = fields.filter((each) => each.repo === fields.at(-1)?.repo);
  fields.push(
    ...last.map(({ numbers: _, declaredType: __, at, ...field }) => ({
      ...field,
      repo,
      ...(at && { expression: undefined }),
    })),
  );
}

export function noteAssumptions(run: WithDecisions, by: string, texts: string[]): void {
  getDecisions(run).notes.push(...texts.map((text) => ({ kind: 'assumption' as const, by, text })));
}

/** Records the wire number that a field was given in a file. */
export function noteNumber(run: WithDecisions, { repo, path }: FileRef, name: string, number: number): void {
  const decision = getDecisions(run).fields.find((each) => each.repo === repo && sameName(each.name, name));
  if (decision) decision.numbers = { ...decision.numbers, [path]: number };
}

/** A file that is edited anew gives its fields the numbers that are free by then. */
export function forgetNumbers(run: WithDecisions, { repo, path }: FileRef): void {
  for (const decision of getDecisions(run).fields) if (decision.repo === repo) delete decision.numbers?.[path];
}

/** What a specialist wants changed in the decisions. */
type Amendment = Partial<Pick<FieldDecision, 'name' | 'declaredType' | 'nullable' | 'after'>> & {
  sample?: unknown;
  number?: number;
  field: string;
  /** Left out: every repository in which the specialist owns a file. */
  repo?: string;
  reason: string;
};

/** Where a field goes, its number and its sample are not part of what was asked for: whoever knows better may say. */
const FREE = ['after', 'sample', 'numbers'];

/**
 * The first specialist to edit a repository may amend its decisions. A later one may add what is not decided yet;
 * anything else that it wants is recorded as an objection.
 */
export function amend(run: WithDecisions, by: string, repos: string[], amendment: Amendment): void {
  const { field, repo: only, reason, number, ...wanted } = amendment;
  const decisions = getDecisions(run);
  const all = decisions.fields.filter(({ requested }) => requested === field);
  if (number === undefined && !Object.keys(wanted).length)
    decisions.notes.push({ kind: 'assumption', by, text: reason });
  for (const decision of all.filter(({ repo }) => repos.includes(repo) && repo === (only ?? repo))) {
    const numbers = Object.fromEntries(Object.keys(decision.numbers ?? {}).map((path) => [path, number]));
    for (const [key, value] of Object.entries(number === undefined ? wanted : { ...wanted, numbers })) {
      const before = decision[key as keyof FieldDecision];
      if (JSON.stringify(before) === JSON.stringify(value)) continue;
      const isFixed = run.decisions.fixed.includes(decision.repo) && before !== undefined && !FREE.includes(key);
      // One sample goes in at the source and comes out at the far end, so it is the same in every repository.
      for (const each of isFixed ? [] : key === 'sample' ? all : [decision]) Object.assign(each, { [key]: value });
      const kind = isFixed ? 'objection' : FREE.includes(key) ? 'addition' : 'departure';
      const change = `${key} of ${decision.name} ${isFixed ? 'should be' : 'is'} ${JSON.stringify(value)}`;
      const lead = `In ${decision.repo}, `;
      const same = decisions.notes.find(
        (note) =>
          note.kind === kind && note.by === by && note.text.startsWith(lead) && note.text.endsWith(`: ${reason}`),
      );
      if (same) same.text = `${same.text.slice(0, -reason.length - 2)}; ${change}: ${reason}`;
      else decisions.notes.push({ kind, by, text: `${lead}${change}: ${reason}` });
    }
  }
}
