/**
 * What a parser shows about a place in a file: Python, Go, TypeScript, JavaScript, Java, Kotlin, Scala, Rust and C++
 * through tree-sitter, and YAML and JSON through their libraries. Every language is told in the same few words.
 *
 *     def to_row(order: Order) -> OrderRow:
 *         return OrderRow(id=order.id, total=order.total)
 *
 * `parseOutline(path, text)?.at(offset)`, at the last `total`, gives:
 *
 *     token   { kind: 'identifier', text: 'total' }
 *     access  { receiver: 'order', type: 'Order' }
 *     scopes  block (the file) > function `to_row` > block > call `OrderRow`
 *     unit    { entry: `total=order.total`, scope: the call, part: 'value' }, whose siblings are `scope.entries`
 *
 * Offsets are those of the JavaScript string. Nothing here follows imports: a type is its text in this file.
 */
import { LRUCache } from 'lru-cache';
import type { Entry, Expression, Location, Outline, Scope, Unit, Written } from './scopes.js';
import { follow, LONGEST_PARSED, listParts, type Parsed, parseFile, readShape, unwrap } from './trees/parse.js';
import { findSpan, holds, isComment, type Node, once, type Span, type SyntaxProblem } from './trees/tree.js';

export type * from './scopes.js';
export type { Span, SyntaxProblem };

const outlines = new LRUCache<string, { text: string; outline: Outline }>({
  max: 200,
  maxSize: LONGEST_PARSED + 1,
  sizeCalculation: ({ text }) => text.length + 1,
});

/** Undefined where no parser serves: another format, over four million characters, or data nested thousands deep. */
export function parseOutline(path: string, text: string): Outline | undefined {
  const known = outlines.get(path);
  if (known?.text === text) return known.outline;
  const parsed = parseFile(path, text);
  const outline = parsed && buildOutline(parsed);
  if (outline) outlines.set(path, { text, outline });
  return outline;
}

const SELF = /^(?:self|this|cls)(?:$|\.|->)/;
const NOT_ENTRIES = /^(access_specifier|enum_body_declarations|modifiers|line_continuation)$/;
const ANNOTATION = /^(attribute_item|decorator)$/;
const INTERPOLATION = /^(interpolat(ion|ed_expression|ed_identifier)|template_substitution)$/;

const unquote = (text: string) => /^(?:\w{0,3}#*("""|'''|["'`]))([\s\S]*)\1#*$/.exec(text)?.[2] ?? text;
const readLastWord = (text: string) => /([\w$]+)\W*$/.exec(text.replace(/[<[].*/s, '').slice(-200))?.[1];

function buildOutline(parsed: Parsed): Outline {
  const { language, grammar, text, root } = parsed;
  const isData = root.kind === 'documents';
  const read = ({ start, end }: Span): Written => ({ start, end, text: text.slice(start, end) });
  const readPart = (node: Node, path?: string) => {
    const found = follow(node, path);
    return found && read(found);
  };
  const scopes = new Map<Node, Scope>();

  function readExpression(outer: Node, depth = 0): Expression {
    const node = unwrap(parsed, outer);
    const written = read(outer);
    const shape = readShape(parsed, node);
    if (grammar.strings.includes(node.kind)) return { ...written, kind: 'string', name: unquote(read(node).text) };
    if (/identifier(_pattern)?$|^(this|self)(_expression)?$/.test(node.kind)) {
      return { ...written, kind: 'identifier', name: read(node).text };
    }
    const [receiver, member] = shape?.is === 'access' ? [follow(node, shape.receiver), follow(node, shape.name)] : [];
    if (receiver && member && depth < 20) {
      const { name } = readExpression(member, depth + 1);
      return { ...written, kind: 'access', name, receiver: readExpression(receiver, depth + 1) };
    }
    const scope = depth < 20 ? readScope(node, depth + 1) : undefined;
    const cast =
      readShape(parsed, outer)?.is === 'wrapper' ? readPart(outer, readShape(parsed, outer)?.type) : undefined;
    if (scope && cast) scope.type ??= cast.text;
    return { ...written, kind: scope ? 'scope' : 'other', scope };
  }

  function readEntry(outer: Node): Entry {
    const node = unwrap(parsed, outer);
    const shape = readShape(parsed, node);
    const left = shape?.is === 'binding' ? follow(node, shape.name) : undefined;
    if (!left) {
      const value = readExpression(outer);
      return { ...read(outer), name: value.name ?? value.scope?.name, value };
    }
    const [key, right, type] = [readExpression(left), follow(node, shape?.value), readPart(node, shape?.type)];
    const value = right && readExpression(right);
    if (value?.scope) {
      value.scope.key = key.name;
      if (value.scope.kind === 'type' || value.scope.kind === 'function') value.scope.name ??= key.name;
      if (value.scope.kind !== 'function') value.scope.type ??= type?.text;
    }
    return { ...read(outer), name: key.name, key, type, value };
  }

  /** The parser nests `a | b | c` two at a time. */
  function listItems(list: Node): Node[] {
    const items: Node[] = [];
    for (const pending = listParts(list).reverse(); pending.length; ) {
      const item = pending.pop() as Node;
      if (item.kind === 'union_type' && list.kind === item.kind) pending.push(...listParts(item).reverse());
      else if (!NOT_ENTRIES.test(item.kind)) items.push(item);
    }
    return items;
  }

  function readEntries(list: Node, areMembers: boolean): Entry[] {
    const isParameter = areMembers && /parameters$|constructor$/.test(list.kind);
    let annotated: number | undefined;
    return listItems(list).flatMap((item) => {
      const start = annotated ?? item.start;
      annotated = ANNOTATION.test(item.kind) ? start : undefined;
      if (annotated !== undefined) return [];
      return { ...readEntry(item), ...read({ start, end: item.end }), ...(isParameter && { isParameter }) };
    });
  }

  function readScope(node: Node, depth = 0): Scope | undefined {
    const shape = readShape(parsed, node);
    if (!shape || shape.is === 'binding' || shape.is === 'access' || shape.is === 'wrapper') return undefined;
    const known = scopes.get(node);
    if (known) return known;
    const lists = shape.entries?.flatMap((path) => follow(node, path) ?? []) ?? [];
    const entries = once(() => lists.flatMap((list) => readEntries(list, shape.is === 'type')));
    const named = follow(node, shape.name);
    const scope: Scope = {
      start: node.start,
      end: node.end,
      kind: shape.is,
      name: named && readLastWord(read(named).text),
      type: readPart(node, shape.is === 'record' ? shape.name : shape.type)?.text,
      receiver: readPart(node, shape.receiver)?.text,
      get entries() {
        return entries();
      },
    };
    scopes.set(node, scope);
    if (shape.is === 'type') scope.head = text.slice(node.start, lists.at(-1)?.start ?? node.end).trim();
    if (shape.is === 'call' && named) {
      const callee = readExpression(named, depth + 1);
      scope.name = callee.name && callee.kind === 'access' ? callee.name : scope.name;
      scope.receiver ??= callee.receiver?.text;
    }
    if (shape.is === 'function') {
      const owner = follow(node, shape.receiver)?.field('type') ?? named?.field('scope');
      scope.receiver = owner && readLastWord(read(owner).text);
    }
    if (shape.is === 'record' && isData) {
      const pair = node.children().find((child) => unquote(readPart(child, '0')?.text ?? '') === 'name');
      const value = pair?.children()[1];
      scope.name = value?.kind === 'string' ? unquote(read(value).text) : undefined;
    }
    if (shape.is === 'record' && !isData) {
      const first = lists.flatMap(listParts)[0];
      const isPositional = first && grammar.positionalRecords && readShape(parsed, first)?.is !== 'binding';
      if (isPositional || scope.type?.startsWith('[')) scope.kind = 'list';
    }
    for (const list of lists) scopes.set(list, scope);
    return scope;
  }

  function descend(offset: number): Node[] {
    const path: Node[] = [];
    for (let node: Node | undefined = root; node; node = findSpan(node.children(), offset)) path.push(node);
    return path;
  }

  function enclose(path: Node[], offset: number): Pick<Location, 'scopes' | 'units'> {
    const found: Pick<Location, 'scopes' | 'units'> = { scopes: [], units: [] };
    for (const [index, node] of path.entries()) {
      const scope = readScope(node);
      if (
        !scope ||
        found.scopes.at(-1) === scope ||
        (node.kind === 'union_type' && path[index - 1]?.kind === node.kind)
      )
        continue;
      // Reading the entries also gives the scopes inside them their keys.
      const entry = findSpan(scope.entries, offset);
      if (scope.kind === 'call' && !entry && offset < (scope.entries[0]?.start ?? scope.end)) continue;
      found.scopes.push(scope);
      const part = (['key', 'type', 'value'] as const).find((name) => entry?.[name] && holds(entry[name], offset));
      if (entry) found.units.push({ entry, scope, part: part ?? 'other' });
    }
    return found;
  }

  function readToken(path: Node[], offset: number): Location['token'] {
    const comment = path.find(isComment);
    if (comment) return { ...read(comment), kind: 'comment' };
    const inner = path.findLast(({ kind }) => grammar.strings.includes(kind) || INTERPOLATION.test(kind));
    if (inner && grammar.strings.includes(inner.kind)) return { ...read(inner), kind: 'string' };
    const leaf = path.at(-1) ?? root;
    if (leaf !== root && !leaf.children().length) {
      return { ...read(leaf), kind: leaf.kind.includes('identifier') ? 'identifier' : 'other' };
    }
    // The trees of data leave comments out, so one is what follows its mark between two nodes.
    const from = leaf.children().findLast(({ end }) => end <= offset)?.end ?? leaf.start;
    const isCommented =
      isData && /(#|\/\/)[^\n]*$|\/\*(?![\s\S]*\*\/)/.test(text.slice(Math.max(from, offset - 2000), offset + 1));
    return { ...read({ start: offset, end: offset + 1 }), kind: isCommented ? 'comment' : 'other' };
  }

  const byName = new Map<Scope, Map<string | undefined, Entry>>();
  function findBinding(scope: Scope, name: string): Entry | undefined {
    const isBinding = ({ key }: Entry) => (key ? key.kind === 'identifier' : scope.kind === 'function');
    const names =
      byName.get(scope) ??
      new Map(
        scope.entries
          .filter(isBinding)
          .reverse()
          .map((entry) => [entry.name, entry]),
      );
    byName.set(scope, names);
    return names.get(name);
  }

  function resolve(expression: string, offset: number): Unit | undefined {
    const name = expression.replace(SELF, '');
    const seesMembers = name !== expression || !grammar.needsSelf;
    for (const scope of enclose(descend(offset), offset).scopes.reverse()) {
      const isSeen = scope.kind === 'type' ? seesMembers : name === expression && /function|block/.test(scope.kind);
      const entry = isSeen ? findBinding(scope, name) : undefined;
      if (entry) return { entry, scope, part: 'key' };
    }
    return undefined;
  }

  function findType(expression: string, offset: number): string | undefined {
    const path = descend(offset);
    const around = enclose(path, offset).scopes;
    const method = around.findLast(({ kind, receiver }) => kind === 'function' && receiver);
    if (!expression.replace(SELF, '')) return method?.receiver ?? around.findLast(({ kind }) => kind === 'type')?.name;
    const goReceiver = path.find(({ kind }) => kind === 'method_declaration')?.field('receiver');
    if (goReceiver && readPart(goReceiver, '0.name')?.text === expression) return method?.receiver;
    const { type, value } = resolve(expression, offset)?.entry ?? {};
    if (type && !/^(auto|var)$/.test(type.text)) return type.text;
    const made = value?.scope;
    const isConstructor = made?.kind === 'call' && !grammar.capitalsExport && /^[A-Z]/.test(made.name ?? '');
    return isConstructor ? made.name : made?.kind === 'function' ? undefined : made?.type;
  }

  function readAccess(path: Node[], offset: number): Location['access'] {
    for (const node of path.slice(-5).reverse()) {
      const shape = readShape(parsed, node);
      if (shape?.is !== 'access' && shape?.is !== 'call') continue;
      const [receiver, member] = [readPart(node, shape.receiver), follow(node, shape.name)];
      if (!receiver || !member || !holds(member, offset)) return undefined;
      return { receiver: receiver.text, type: findType(receiver.text, offset) };
    }
    return undefined;
  }

  function at(offset: number): Location {
    const path = descend(offset);
    const { scopes, units } = enclose(path, offset);
    return { token: readToken(path, offset), scopes, units, unit: units.at(-1), access: readAccess(path, offset) };
  }

  function declarations(): Scope[] {
    const wanted = isData ? /record/ : /type|function/;
    const kinds = Object.keys(grammar.shapes).filter((kind) => wanted.test(grammar.shapes[kind]?.is ?? ''));
    return parsed.find(kinds).flatMap((node) => {
      enclose(descend(node.start), node.start);
      const scope = readScope(node);
      return scope?.name && (!grammar.mentionsLookDeclared || node.field('body')) ? [scope] : [];
    });
  }

  return { language, at, resolve, findType, declarations: once(declarations), errors: once(parsed.errors) };
}
