/** Takes a `CREATE TABLE` apart, in its own words, so that a warehouse can alter it or write it again. */
import { fileKey } from '../../../contracts/site.js';
import type { SqlDialect } from '../../../contracts/workspace.js';
import type { ListedColumn } from '../../flow/graph/extractor.js';
import type { Flow } from '../../flow/graph/flow.js';
import { type Token, tokenizeSql } from '../../flow/sql/parser.js';
import { listOutermost, readKeyword, splitList } from '../../flow/sql/tokens.js';
import { isSame, mentions, stripSchema } from '../../warehouses/standard.js';
import type { Column, Table } from '../../warehouses/warehouse.js';
import { type Created, findNameStart } from './definitions.js';

const CLAUSE =
  /^(NOT|NULL|DEFAULT|PRIMARY|UNIQUE|REFERENCES|CHECK|CONSTRAINT|COMMENT|OPTIONS|CODEC|TTL|GENERATED|AS|MATERIALIZED|ALIAS|COLLATE|IDENTITY|AUTO_?INCREMENT|ENCODE|MASKING|SORTKEY|DISTKEY|ON)$/;
const CONSTRAINT = /^(CONSTRAINT|PRIMARY|UNIQUE|FOREIGN|CHECK|EXCLUDE|INDEX|KEY|FULLTEXT|PROJECTION)$/;

type Declared = Pick<ListedColumn, 'name' | 'written'>;

const unquote = (written: string) => written.replace(/^["`[]|["`\]]$/g, '');

/** On one line and with no comments, and with strings as they are. */
const joinTokens = (text: string, tokens: Token[]) =>
  tokens
    .map(({ start, end }, index) => (start > (tokens[index - 1]?.end ?? start) ? ' ' : '') + text.slice(start, end))
    .join('');

/** A definition's type, and then each of its clauses. */
function splitClauses(tokens: Token[]): Token[][] {
  const starts = [...listOutermost(tokens, 0)].filter(
    (index) =>
      CLAUSE.test(readKeyword(tokens[index])) && !/^(NOT|DEFAULT|SET|BY)$/.test(readKeyword(tokens[index - 1])),
  );
  return [0, ...starts].map((start, index) => tokens.slice(start, starts[index]));
}

export function readColumn({ name, written: own }: Declared, dialect: SqlDialect): Column {
  const definition = own?.definition ?? '';
  const tokens = tokenizeSql(definition, dialect);
  const [type = definition, ...clauses] = tokens
    ? splitClauses(tokens).map((each) => joinTokens(definition, each))
    : [];
  const leaveOut = (pattern: RegExp) => clauses.filter((clause) => !pattern.test(clause));
  const others = leaveOut(/^(default|(not )?null|comment|options)\b/i).join(' ');
  return {
    name: name.toLowerCase(),
    // A later statement of the file may have renamed it.
    written: own && isSame(unquote(own.name), name) ? own.name : name,
    definition,
    type,
    default: clauses.map((clause) => /^default\b ?(?!\s*null$)(.+)/is.exec(clause)?.[1]).find(Boolean),
    isRequired: clauses.some((clause) => /^not null\b/i.test(clause)),
    others,
    without: {
      default: [type, ...leaveOut(/^default\b/i)].join(' '),
      notNull: [type, ...leaveOut(/^not null\b/i)].join(' '),
    },
    isComputed: clauses.some((clause) => /^(as(?! identity)|materialized|alias)\b/i.test(clause)),
  };
}

/** The statements that index a table, in the files of SQL that name its columns. */
function readIndexes(flow: Flow, { relation, written, dialect, repo }: Created): string[] {
  const places = relation.lists
    .map(({ place }) => place)
    .filter((each) => each.repo === repo && /sql$/i.test(each.path));
  return [...new Map(places.map((place) => [fileKey(place), flow.readText(place)])).values()].flatMap((text) => {
    const tokens = (/\bindex\b/i.test(text) && tokenizeSql(text, dialect)) || [];
    const ends = tokens.flatMap(({ type }, index) => (type === 'SEMICOLON' ? index : []));
    return [-1, ...ends].flatMap((end, index) => {
      if (readKeyword(tokens[end + 1]) !== 'CREATE') return [];
      const statement = joinTokens(text, tokens.slice(end + 1, ends[index]));
      const table = /^create (?:\w+ )*?index .*?\bon (?:only )?([^\s(]+)/i.exec(statement)?.[1] ?? '';
      return isSame(unquote(stripSchema(table)), unquote(stripSchema(written))) ? statement : [];
    });
  });
}

export const listDeclared = ({ relation, definition }: Pick<Created, 'relation' | 'definition'>) =>
  relation.lists.findLast((list) => list.relation === definition.id && list.role === 'declares')?.columns ?? [];

export function parseTable(
  created: Pick<Created, 'text' | 'written' | 'target' | 'dialect'>,
  declared: Declared[],
): Table {
  const { text, written, target, dialect } = created;
  const tokens = tokenizeSql(text, dialect) ?? [];
  const nameEnd = findNameStart(text, written) + written.length;
  const opener = tokens.findIndex(({ type, start }) => type === 'L_PAREN' && start >= nameEnd);
  const entries = splitList(tokens, opener + 1);
  const tail = joinTokens(text, tokens.slice(([...listOutermost(tokens, opener + 1)].at(-1) ?? opener) + 2));
  const listed = new Set(entries.map(([first]) => first?.text.toLowerCase()));
  const columns = declared.map((each) => {
    const column = readColumn(each, dialect);
    return { ...column, isPartition: !listed.has(column.name) && mentions(tail, column) };
  });
  const names = new Set(columns.map(({ name }) => name));
  const isConstraint = ([first]: Token[]) =>
    CONSTRAINT.test(readKeyword(first)) && !names.has(first?.text.toLowerCase() ?? '');
  return {
    written,
    target,
    head: joinTokens(
      text,
      tokens.filter(({ end }) => end <= nameEnd - written.length),
    ),
    columns,
    constraints: entries.filter(isConstraint).map((entry) => joinTokens(text, entry)),
    tail,
    indexes: [],
  };
}

export const readTable = (flow: Flow, created: Created): Table => ({
  ...parseTable(created, listDeclared(created)),
  indexes: readIndexes(flow, created),
});
