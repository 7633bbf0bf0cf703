import type { Grammar, Shape } from '../languages/grammar.js';
import { findLanguage } from '../languages/index.js';
import { parseJson, parseYaml } from './data.js';
import { parseProgram } from './programs.js';
import { isComment, type Node, type Tree } from './tree.js';

/** Past this, a parse would hold up its thread for many seconds. */
export const LONGEST_PARSED = 4_000_000;

export interface Parsed extends Tree {
  language: string;
  grammar: Grammar;
  text: string;
}

export function parseFile(path: string, text: string): Parsed | undefined {
  const { name: language, grammar } = findLanguage(path);
  if (!grammar || text.length > LONGEST_PARSED) return undefined;
  try {
    const { parser } = grammar;
    if ('data' in parser)
      return { language, grammar, text, ...(parser.data === 'yaml' ? parseYaml(text) : parseJson(path, text)) };
    return {
      language,
      grammar,
      text,
      ...parseProgram('builtIn' in parser ? parser.builtIn(path) : language, grammar, text),
    };
  } catch (error) {
    // Data that is nested thousands deep overflows the stack of its parser.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

export const listParts = (node: Node) => node.children().filter((child) => !isComment(child));

function takeStep(node: Node | undefined, step: string): Node | undefined {
  if (!node || !step) return node;
  if (step.startsWith('@')) return node.children().find(({ kind }) => kind === step.slice(1));
  return /^-?\d/.test(step) ? listParts(node).at(Number(step)) : node.field(step);
}

/** Follows a path as a grammar's row writes it. */
export function follow(node: Node, path: string | undefined): Node | undefined {
  for (const alternative of path?.split('|') ?? []) {
    const found = alternative.split('.').reduce(takeStep, node);
    if (found) return found;
  }
  return undefined;
}

const ONLY_CHILD: Shape = { is: 'wrapper', value: '0' };

/** What a node means. A few kinds mean one thing or another, by what they hold. */
export function readShape({ grammar, text }: Parsed, node: Node): Shape | undefined {
  const shape = Object.hasOwn(grammar.shapes, node.kind) ? grammar.shapes[node.kind] : undefined;
  switch (node.kind) {
    case 'value_argument':
    case 'directly_assignable_expression':
      return listParts(node).length === 1 && !node.field('=') ? ONLY_CHILD : shape;
    case 'infix_expression': {
      const operator = listParts(node)[1];
      return operator && ['to', '->'].includes(text.slice(operator.start, operator.end)) ? shape : undefined;
    }
    case 'expression_list':
      return listParts(node).length > 1 ? { is: 'list', entries: [''] } : shape;
    case 'subscript':
    case 'subscript_expression':
    case 'index_expression':
      // In `row[name]`, `name` is a variable and no member.
      return grammar.strings.includes(follow(node, shape?.name)?.kind ?? '') ? shape : undefined;
    case 'unary_expression':
      return '&*'.includes(text.charAt(node.start)) ? shape : undefined;
    default:
      return shape;
  }
}

/** What stands inside parentheses, casts, `export` and the like. */
export function unwrap(parsed: Parsed, node: Node): Node {
  for (let current = node; ; ) {
    const shape = readShape(parsed, current);
    const inner = shape?.is === 'wrapper' ? follow(current, shape.value) : undefined;
    if (!inner) return current;
    current = inner;
  }
}
