/** A template's syntax tree. Places are absent in templates that stand in no file. */
import type { Place } from '../source/place.js';
import type { Text } from './text.js';

export interface Arguments {
  /** A name of `*` or `**` spreads its value. */
  args: { name?: string; value: Expression }[];
}

export type Expression =
  | { type: 'constant'; value: null | boolean | number; place?: Place }
  | { type: 'string'; value: Text }
  | { type: 'name'; name: string }
  | { type: 'list' | 'tuple'; items: Expression[] }
  | { type: 'dict'; entries: [Expression, Expression][] }
  | { type: 'attribute'; of: Expression; name: string }
  | { type: 'item'; of: Expression; key: Expression }
  | { type: 'slice'; of: Expression; bounds: (Expression | undefined)[] }
  | ({ type: 'call'; of: Expression } & Arguments)
  | ({ type: 'filter' | 'test'; of: Expression; name: string } & Arguments)
  | { type: 'not'; of: Expression }
  | { type: 'binary'; operator: string; left: Expression; right: Expression }
  | { type: 'choice'; test: Expression; yes: Expression; no?: Expression }
  /** The text that some statements give, as in a `set` block. */
  | { type: 'capture'; body: Statement[] };

export interface Branch {
  /** Absent for `else`. */
  test?: Expression;
  body: Statement[];
  /** Between its tags. */
  inside?: Place;
}

export interface Macro {
  name: string;
  parameters: { name: string; fallback?: Expression }[];
  body: Statement[];
}

/** A block of the tool's own, such as dbt's `snapshot`. It gives no text where it stands. */
export interface Block {
  type: 'block';
  keyword: string;
  name: string;
  body: Statement[];
  /** From its first tag to its last. */
  whole?: Place;
}

export type Statement = { place?: Place } & (
  | { type: 'text'; value: Text }
  | { type: 'output' | 'do'; value: Expression }
  | { type: 'set'; target: Expression; value: Expression }
  | { type: 'if'; branches: Branch[] }
  | { type: 'for'; target: Expression; items: Expression; filter?: Expression; body: Branch; otherwise: Statement[] }
  | { type: 'with'; body: Statement[] }
  | { type: 'macro'; macro: Macro }
  | { type: 'call'; call: Expression; caller: Macro }
  | { type: 'break' | 'continue' }
  | Block
);

/** The template is not valid Jinja. Its message is a clause for the user. */
export class TemplateSyntaxError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}
