/** Builds SQL from expressions that stand in YAML, so that the flow resolves them as it does any query. */

import { asText, locate, readVerbatim, type Value } from '../../../formats/yaml.js';
import type { Query } from '../../../graph/extractor.js';
import { type Piece, UNKNOWN_VALUE } from '../../../source/pieces.js';
import type { Dangling, Place, Unknown } from '../../../source/place.js';
import { DIALECTS } from '../../../sql/dialects.js';
import { type Call, claimId, findCalled, parseCall, type Reading } from './project.js';

/** A string is glue, which is placed at the entry that the query is made for. */
export type Fragment = string | { text: string; place: Place; kind: Piece['kind'] };

/** A query in the making. */
export interface Composition {
  reading: Reading;
  place: Place;
  /** The name in the query of each relation, by its id. */
  tables: Map<string, string>;
  unknowns: Unknown[];
}

export const startQuery = (reading: Reading, place: Place): Composition => ({
  reading,
  place,
  tables: new Map(),
  unknowns: [],
});

export function nameTable({ tables }: Composition, id: string): string {
  const name = tables.get(id) ?? `t${tables.size}`;
  tables.set(id, name);
  return name;
}

export function quoteName({ reading }: Composition, name: string): string {
  const [open = '"', close = '"'] = DIALECTS[reading.project.dialect].quotes;
  return open + name.replaceAll(close, close + close) + close;
}

export const makeComputed = (value: Value, text: string): Fragment => ({
  text,
  place: locate(value),
  kind: 'computed',
});

export function markUnknown(query: Composition, place: Place, cause: string, dangling?: Dangling): string {
  query.unknowns.push({ place, cause, dangling });
  return `${UNKNOWN_VALUE}()`;
}

export const joinFragments = (parts: Fragment[][], glue: string): Fragment[] =>
  parts.flatMap((part, index) => (index ? [glue, ...part] : part));

/** A scalar's SQL. `expand` gives the SQL for a call in braces that it knows. */
export function embedSql(query: Composition, value: Value, expand?: (call: Call) => string | undefined): Fragment[] {
  const verbatim = readVerbatim(value);
  const text = (verbatim?.text ?? asText(value) ?? '').trimEnd();
  const whole = locate(value);
  const cut = (start: number, end: number): Place =>
    verbatim ? { ...whole, start: verbatim.start + start, end: verbatim.start + end } : whole;
  if (/\{[%#]/.test(text)) return [markUnknown(query, whole, 'the expression is built by a template')];

  const fragments: Fragment[] = [];
  let [at, inString] = [0, false];
  const copyUpTo = (end: number) => {
    const sql = text.slice(at, end);
    fragments.push({ text: sql, place: cut(at, end), kind: verbatim ? 'text' : 'computed' });
    if (sql.split("'").length % 2 === 0) inString = !inString;
  };
  for (const { 0: tag, index } of text.matchAll(/\{\{(?:(?!\{\{|\}\}).)*\}\}/gs)) {
    copyUpTo(index);
    at = index + tag.length;
    if (inString) continue;
    const place = cut(index, at);
    const call = parseCall(tag);
    const id = findCalled(query.reading.project, call);
    const sql = id ? `s.${nameTable(query, id)}` : call && expand?.(call);
    fragments.push({
      text: sql ?? markUnknown(query, place, `${tag} could not be worked out`),
      place,
      kind: 'computed',
    });
  }
  copyUpTo(text.length);
  // A comment at its end would swallow what follows.
  return /--|#|\/\//.test(text) ? [...fragments, '\n'] : fragments;
}

export const whereAll = (conditions: Fragment[][]): Fragment[] =>
  conditions.length ? [' where (', ...joinFragments(conditions, ') and ('), ')'] : [];

export function finishQuery({ reading, place, tables, unknowns }: Composition, fragments: Fragment[]): Query {
  let text = '';
  const pieces: Piece[] = [];
  for (const fragment of fragments) {
    const part = typeof fragment === 'string' ? { text: fragment, place, kind: 'computed' as const } : fragment;
    if (part.text) pieces.push({ at: text.length, place: part.place, kind: part.kind });
    text += part.text;
  }
  const relations = Object.fromEntries([...tables].map(([id, name]) => [`s.${name}`, id]));
  return { dialect: reading.project.dialect, variants: [{ text, pieces }], relations, unknowns };
}

/** Adds a test whose query is made of SQL that YAML holds about one relation. */
export function defineTest(reading: Reading, relation: string, name: string, place: Place, query: Query): void {
  const id = claimId(reading, 'test', `${relation}:${name}`);
  reading.definitions.push({ id, kind: 'test', name, project: reading.project.id, place, query });
}
