/**
 * What each kind of node means, and where its parts are. A path is steps joined by dots: a field's name, `@kind` for
 * the first child of that kind, a number for a child by position (negative from the end), `=` for what follows that
 * sign, or nothing for the node itself. `|` parts alternatives.
 */
export interface Shape {
  is: 'type' | 'function' | 'call' | 'record' | 'list' | 'block' | 'condition' | 'binding' | 'access' | 'wrapper';
  name?: string;
  type?: string;
  value?: string;
  receiver?: string;
  /** The nodes whose children are its entries. */
  entries?: string[];
}

/** How to read a language's tree. */
export interface Grammar {
  /** The npm package of its tree-sitter grammar, the name of one that ast-grep has built in, or a library for data. */
  parser: { package: string } | { builtIn(path: string): string } | { data: 'yaml' | 'json' };
  /** Rewrites what the parser cannot see into, and keeps every offset. */
  prepare?(text: string): string;
  strings: string[];
  /** The kinds of node that may join strings. */
  joins?: string[];
  shapes: Record<string, Shape>;
  /** A method reaches a member only through `self` or `this`. */
  needsSelf?: boolean;
  /** A record's literal may give its values by position. */
  positionalRecords?: boolean;
  /** A capital marks what is exported, and not what is a type. */
  capitalsExport?: boolean;
  /** The node of a type also stands where it is only mentioned, as in `struct Order order;`. */
  mentionsLookDeclared?: boolean;
  /** Strings with no escapes, besides those marked `r`: in three quotes, or fenced as `R"sql(…)sql"`. */
  rawStrings?: 'triple' | 'fenced';
  /** The node of an interpolation leaves out its dollar sign and braces. */
  bareInterpolations?: boolean;
}

export const each = (kinds: string, shape: Shape) => Object.fromEntries(kinds.split(' ').map((kind) => [kind, shape]));
export const type = (name: string, ...entries: string[]): Shape => ({ is: 'type', name, entries });
export const binding = (name: string, type?: string, value?: string): Shape => ({ is: 'binding', name, type, value });
export const access = (receiver: string, name: string): Shape => ({ is: 'access', receiver, name });
export const wrapper = (value: string, type?: string): Shape => ({ is: 'wrapper', value, type });
export const call = (name: string, entries = 'arguments'): Shape => ({ is: 'call', name, entries: [entries] });
export const record = (name?: string, entries = ''): Shape => ({ is: 'record', name, entries: [entries] });
export const callable = (name: string, entries: string, type?: string, receiver?: string): Shape => ({
  is: 'function',
  name,
  type,
  receiver,
  entries: [entries],
});
export const LIST: Shape = { is: 'list', entries: [''] };
export const BLOCK: Shape = { is: 'block', entries: [''] };
export const CONDITION: Shape = { is: 'condition' };
export const ASSIGNMENT = binding('left', 'type', 'right');
export const COMMON = each('expression_statement parenthesized_expression', wrapper('0'));

export const DATA_NODES = {
  strings: ['string'],
  shapes: { mapping: record(), sequence: LIST, pair: binding('0', undefined, '1') },
};
