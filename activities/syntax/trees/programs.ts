import { createRequire } from 'node:module';
import type { SgNode } from '@ast-grep/napi';
import type { Grammar } from '../languages/grammar.js';
import { LANGUAGES } from '../languages/index.js';
import { type Node, once, type Tree } from './tree.js';

const require = createRequire(import.meta.url);

const loadTreeSitter = once(() => {
  const napi = require('@ast-grep/napi') as typeof import('@ast-grep/napi');
  // Only a process's first registration counts, so it has to name every grammar. Their pages are read on first use.
  const packaged = LANGUAGES.flatMap(({ name, grammar }) =>
    grammar && 'package' in grammar.parser ? [[name, require(grammar.parser.package)]] : [],
  );
  napi.registerDynamicLanguage(Object.fromEntries(packaged));
  return napi;
});

export function parseProgram(parser: string, grammar: Grammar, text: string): Tree {
  // Each call into the parser is slow, so a node is read once, and only when asked for.
  const nodes = new Map<number, Node>();
  function wrap(native: SgNode): Node {
    const id = native.id();
    const known = nodes.get(id);
    if (known) return known;
    const { start, end } = native.range();
    const node: Node = {
      kind: String(native.kind()),
      start: start.index,
      end: end.index,
      children: once(() => native.namedChildren().map(wrap)),
      field(name) {
        const found =
          name === '='
            ? native
                .children()
                .find((child) => child.is('='))
                ?.next()
            : native.field(name);
        return found ? wrap(found) : undefined;
      },
    };
    nodes.set(id, node);
    return node;
  }
  const root = loadTreeSitter()
    .parse(parser, grammar.prepare?.(text) ?? text)
    .root();
  const find = (kinds: string[]) => root.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } }).map(wrap);
  function errors() {
    const unexpected = root.findAll({ rule: { kind: 'ERROR' } }).map(wrap);
    // The parser marks a token that it missed by a node with no text.
    const missing = root
      .findAll({ rule: { regex: '^$' } })
      .filter((node) => node.parent() && !/content/.test(String(node.kind())));
    return [
      ...unexpected.map(({ start, end }) => ({
        offset: start,
        message: `unexpected ${text.slice(start, Math.min(end, start + 40)).split(/\r?\n/)[0]}`,
      })),
      ...missing.map(wrap).map(({ start, kind }) => ({ offset: start, message: `missing ${kind}` })),
    ].sort((a, b) => a.offset - b.offset);
  }
  return { root: wrap(root), find, errors };
}
