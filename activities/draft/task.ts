import type { FieldDecision } from '../../contracts/decisions.js';
import type { FieldType } from '../../contracts/field.js';
import type { Outcome, Role } from '../../contracts/site.js';
import type { Scan } from '../syntax/scan.js';
import type { Edit } from './edits.js';

/** A field to add. An event or an enum's value has only a name. */
export type Addition = Pick<FieldDecision, 'name' | 'nullable'> & Partial<FieldDecision>;

/** What the draft is to do in one text: a file, or code that a file holds in a string. */
export interface Task {
  path: string;
  scan: Scan;
  /** A member is an event, or a value of an enum. */
  adding: 'field' | 'member';
  precedent: string;
  /** The other names that the precedent has along its route. */
  aliases: string[];
  precedentType?: FieldType;
  additions: Addition[];
  role?: Role;
  /** The names of the dbt doc blocks that exist for the additions. */
  docBlocks: Set<string>;
  /** The text lies in another language's string, whose escapes the draft does not write. */
  embedded?: boolean;
}

export interface DraftOutcome {
  outcome: Outcome;
  reason: string;
}

/** What became of one unit. It may be open and have edits too, when only some additions could be copied. */
export interface Drafted extends DraftOutcome {
  /** Where the unit starts. Sites in the same unit share one copy. */
  at: number;
  edits: Edit[];
  numbers?: { field: string; number: number }[];
  /** The unit gives or passes on a value, as opposed to declaring or describing it. */
  carries?: boolean;
  /** What introduces the unit's block. */
  lead?: string;
}

/** Ends the copying of a unit from any depth, with what to report. */
export class NotCopied extends Error implements DraftOutcome {
  constructor(
    readonly outcome: 'open' | 'skipped',
    readonly reason: string,
  ) {
    super(reason);
  }
}

export const open = (reason: string) => new NotCopied('open', reason);
export const skipped = (reason: string) => new NotCopied('skipped', reason);
export const ALREADY_THERE = 'already there';
export const onlyUsed = ({ precedent, adding }: Task) =>
  adding === 'field'
    ? skipped(`only uses ${precedent} in logic, which needs nothing for a new field`)
    : open(`logic depends on ${precedent} here: decide what it does with the new one`);

export const isComputed = ({ expression, source }: Addition) => Boolean(expression || source);
export const producedHere = ({ name, expression }: Addition) =>
  open(`${name} has to be ${expression ? 'computed here, as its expression says' : 'read from its own source here'}`);
export const positional = ({ precedent }: Task) =>
  open(`${precedent} is passed by position here: add the new field on both sides, in the same place`);

export function attempt<T>(work: () => T): T | NotCopied {
  try {
    return work();
  } catch (error) {
    if (error instanceof NotCopied) return error;
    throw error;
  }
}

export const untouched = (at: number, { outcome, reason }: DraftOutcome): Drafted => ({
  at,
  outcome,
  reason,
  edits: [],
});

/** One verdict for several: anything open stays open, and a change outweighs a skip. */
export function gravest<T extends DraftOutcome>(verdicts: T[]): T | undefined {
  const having = (wanted: Outcome) => verdicts.find(({ outcome }) => outcome === wanted);
  return having('open') ?? having('changed') ?? verdicts[0];
}

/** Makes one copy for each addition, and goes on past those that cannot be made. */
export function copyEach<T>(
  task: Task,
  copy: (addition: Addition, index: number) => T,
): DraftOutcome & { copies: T[] } {
  const copies: T[] = [];
  const verdicts = task.additions.map((addition): DraftOutcome => {
    const made = attempt(() => copy(addition, copies.length));
    if (!(made instanceof NotCopied)) {
      copies.push(made);
      return { outcome: 'changed', reason: `copied from ${task.precedent}` };
    }
    const isOneOfMany = task.additions.length > 1 && made.outcome === 'open';
    return { outcome: made.outcome, reason: isOneOfMany ? `${addition.name}: ${made.reason}` : made.reason };
  });
  const { outcome } = gravest(verdicts) ?? { outcome: 'skipped' };
  const reasons = new Set(verdicts.filter((verdict) => verdict.outcome === outcome).map(({ reason }) => reason));
  return { copies, outcome, reason: [...reasons].join('; ') || ALREADY_THERE };
}
