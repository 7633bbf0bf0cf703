import type { FieldDecision } from '../../contracts/decisions.js';
import type { FieldType } from '../../contracts/field.js';
import type { Outcome, Role } from '../../contracts/site.js';
import type { Language } from '../syntax/languages/index.js';
import type { Span } from '../syntax/outline.js';
import type { Edit } from './edits.js';

/** A field to add. An event or an enum's value has only a name. */
export type Addition = Pick<FieldDecision, 'name' | 'nullable'> & Partial<FieldDecision>;

/** What the draft is to do in one file. */
export interface Task {
  path: string;
  text: string;
  language: Language;
  /** A member is an event, or a value of an enum. */
  adding: 'field' | 'member';
  entity: string[];
  precedent: string;
  /** The other names that the precedent has along its route. */
  aliases: string[];
  precedentType?: FieldType;
  additions: Addition[];
  role?: Role;
  /** Some other file fills the precedent, so a value that is computed can be computed there. */
  isFilledElsewhere?: boolean;
}

export interface DraftOutcome {
  outcome: Outcome;
  reason: string;
}

/** A variable, or a member of something, that a copy relies on. */
export interface Use {
  /** As the precedent's is written. */
  name: string;
  /** Those of the additions. */
  newNames: string[];
  /** Absent for a variable. */
  owner?: { text: string; type?: string; isKeyed?: boolean };
}

/** What became of one unit. It may be open and have edits too, when only some additions could be copied. */
export interface Drafted extends DraftOutcome {
  /** Where the unit starts. Sites in the same unit share one copy. */
  at: number;
  edits: Edit[];
  /** `columns` is a list of their names, `row` is values that go by position, and `grouping` makes new rows. */
  kind?: 'declaration' | 'mapped column' | 'copy' | 'columns' | 'row' | 'grouping';
  /** The function that holds it, else the file. */
  within?: Span;
  numbers?: { field: string; number: number }[];
  uses?: Use[];
  /** The precedent's variable or member, whose like the copy declares. */
  declares?: { name: string; isLocal: boolean };
  /** A type whose constructor now takes one more argument, which has no default. */
  widens?: string;
}

/** Ends the copying of a unit from any depth, with what to report. */
export class NotCopied extends Error implements DraftOutcome {
  constructor(
    readonly outcome: 'open' | 'skipped',
    readonly reason: string,
    readonly kind?: Drafted['kind'],
  ) {
    super(reason);
  }
}

export const open = (reason: string, kind?: Drafted['kind']) => new NotCopied('open', reason, kind);
export const skipped = (reason: string) => new NotCopied('skipped', reason);
export const ALREADY_THERE = 'already there';

export const isComputed = ({ expression, source }: Addition) => Boolean(expression || source);
export const byPosition = ({ precedent }: Task) =>
  open(`${precedent} is passed by position here: add the new field last, on both sides`, 'row');

export function attempt<T>(work: () => T): T | NotCopied {
  try {
    return work();
  } catch (error) {
    if (error instanceof NotCopied) return error;
    throw error;
  }
}

export const untouched = (at: number, { outcome, reason, kind }: DraftOutcome & Pick<Drafted, 'kind'>): Drafted => ({
  at,
  outcome,
  reason,
  kind,
  edits: [],
});

/** One outcome for several: anything open stays open, and a change outweighs a skip. */
export function pickWorst<T extends DraftOutcome>(outcomes: T[]): T | undefined {
  const having = (wanted: Outcome) => outcomes.find(({ outcome }) => outcome === wanted);
  return having('open') ?? having('changed') ?? outcomes[0];
}

/** Makes one copy for each addition, and goes on past those that cannot be made. */
export function copyEach<T>(task: Task, copy: (addition: Addition, index: number) => T) {
  const copies: T[] = [];
  const outcomes = task.additions.map((addition): DraftOutcome => {
    const made = attempt(() => copy(addition, copies.length));
    if (!(made instanceof NotCopied)) {
      copies.push(made);
      return { outcome: 'changed', reason: `copied from ${task.precedent}` };
    }
    const isOneOfMany = task.additions.length > 1 && made.outcome === 'open';
    return { outcome: made.outcome, reason: isOneOfMany ? `${addition.name}: ${made.reason}` : made.reason };
  });
  const outcome = pickWorst(outcomes)?.outcome ?? 'skipped';
  const reasons = new Set(outcomes.filter((each) => each.outcome === outcome).map(({ reason }) => reason));
  return { copies, outcome, reason: [...reasons].join('; ') || ALREADY_THERE };
}
