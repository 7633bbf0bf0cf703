/** What an extractor gives the flow. It reads one format, and knows nothing of other formats or of requests. */
import type { FieldType } from '../../../contracts/field.js';
import type { Purpose } from '../../migrations/index.js';
import type { Sql } from '../source/pieces.js';
import type { Edit, Place, TextFile, Unknown } from '../source/place.js';
import type { DialectName } from '../sql/dialects.js';
import type { TableName } from '../sql/syntax.js';
import type { Annotator } from './annotations.js';

/** One repository at one commit. */
export interface Repository {
  name: string;
  paths: string[];
  /** Leaves out what is not there or is past the size limit. */
  read(paths: string[]): Promise<TextFile[]>;
  /** The programs and notebooks whose strings and cells are to be read for SQL. */
  programs?: string[];
  /** As the workspace states it. */
  dialect?: DialectName;
  /** What the workspace's `compile` command wrote, by its path in the checkout. */
  compiled?: TextFile[];
}

export interface Extractor {
  /** That of its file or folder. */
  name: string;
  /** What its relations are. Tables are joined by their names whatever their format, and each format's records stand apart. */
  reads: 'tables' | 'records';
  /** `taken` holds the paths that the extractors before this one have read. */
  extract(repository: Repository, taken: Set<string>): Promise<Extracted>;
}

export interface Extracted {
  /** The files that it has understood, so that no search by name need look at them. */
  paths: string[];
  definitions: Definition[];
  lists: ColumnList[];
  /** Files of its format that it could not read. */
  unknowns: Unknown[];
}

export const joinExtracted = (parts: Partial<Extracted>[]): Extracted => ({
  paths: parts.flatMap(({ paths = [] }) => paths),
  definitions: parts.flatMap(({ definitions = [] }) => definitions),
  lists: parts.flatMap(({ lists = [] }) => lists),
  unknowns: parts.flatMap(({ unknowns = [] }) => unknowns),
});

export type RelationKind =
  | 'table'
  | 'view'
  | 'model'
  | 'source'
  | 'seed'
  | 'snapshot'
  /** A query that makes no table, such as a report. */
  | 'query'
  /** A query that looks for bad rows. All that it uses, it `tests`. */
  | 'test'
  | 'message'
  | 'record'
  | 'semantic-model'
  | 'metric'
  | 'exposure'
  | 'dashboard';

/** One place's word on a relation. The flow joins those that name the same table. */
export interface Definition {
  /** Unique in the workspace, and the same at every commit. */
  id: string;
  kind: RelationKind;
  /** As people call it: `stg_orders`, `sales.orders`, `Booking`. */
  name: string;
  /** Other names that a request may use for it, such as `shop.v1.Booking`. */
  aliases?: string[];
  table?: TableName;
  /** The relations that it is known to be, as a source is the seed that stands in for it. */
  sameAs?: string[];
  /** The project that it belongs to, whose models refer to each other by id and not by table name. */
  project?: string;
  place: Place;
  query?: Query;
  /** The project's settings keep it from being built. */
  isDisabled?: boolean;
  /** A template refers to it, and nothing in the repository defines it. */
  isUndefined?: boolean;
  /** It stands in a migration that may have been applied, and so is never edited. */
  isHistory?: boolean;
  /** For such a one: has the next migration give it its query with these edits, which are of the old file. */
  redefine?(edits: Edit[], purpose: Purpose): Addition;
  /** It stands in a program's string, and the program takes its rows or gives it values. */
  inProgram?: boolean;
  /** For a test: the relation that it is declared on, and goes on testing when readers move to another. */
  testOf?: string;
  /** The relations that it depends on as a whole, as an exposure does. */
  dependsOn?: string[];
  /** Columns that its tool appends to those of the query, such as a snapshot's `dbt_valid_to`. */
  appends?: string[];
  /** The `CREATE` that makes it, unless that stands in a migration. */
  creation?: Creation;
  /** How dbt builds it. */
  build?: Build;
  /** Reads and writes its columns' descriptions, marks and tests. */
  annotator?: Annotator;
}

export interface Creation {
  /** Of what the statement makes. A ClickHouse view that writes `TO` a table is a definition of that table. */
  name: string;
  /** That name as the file has it, with its schema and quotes. */
  written: string;
  text: string;
  dialect: DialectName;
  /** Neither the workspace nor the SQL shows that dialect. */
  isGuessed?: boolean;
}

export interface Build {
  /** That of `dbt_project.yml`. */
  folder: string;
  materialized?: string;
  onSchemaChange?: string;
  refusesFullRefresh: boolean;
}

/** The `SELECT` that gives a relation its rows. */
export interface Query {
  dialect: DialectName;
  /** One for each way through the branches that depend on the run. The first is a full build. */
  variants: Sql[];
  /** The id of each relation that the text refers to, by its name there: `schema.table`, in lower case, unquoted. */
  relations: Record<string, string>;
  unknowns: Unknown[];
  /** Branches of the template that the project's variables switch off. */
  switchedOff?: Place[];
  /** The tool's own rendering, which is to be believed over `variants`. Only they lead back to the source. */
  compiled?: Sql;
  /** For a template that asks for another relation's columns: the same query, once the flow can answer. */
  withColumns?(listColumns: (id: string) => string[]): Query;
  /** For a select that stands for declarations in another language: declares new ones. Nothing if it cannot. */
  declareItems?(items: DeclaredItem[]): Edit[] | undefined;
}

/** A new item of a select that stands for declarations. */
export interface DeclaredItem {
  /** The name of the item that it follows. */
  like: string;
  column: NewColumn;
  /** With its alias. */
  sql: string;
}

/** A list of one relation's columns outside any query: a table's DDL, a message, YAML, a fixture, a key. */
export interface ColumnList {
  relation: string;
  /** `declares` gives the relation its columns, all of them and in order. */
  role: 'declares' | 'describes' | 'tests' | 'logic';
  /** What it is, as it reads after "in": "the contract", "unique_key", "the unit test keeps_totals". */
  label: string;
  place: Place;
  columns: ListedColumn[];
  /** The build fails unless it has every column of the relation, as with an enforced contract. */
  mustBeWhole?: boolean;
  /** The build fails if it names a column that the relation lacks. */
  mustExist?: boolean;
  /** It is meant to describe every column, so one that it lacks is drift. */
  describesAll?: boolean;
  /** No two rows agree in all of its columns. */
  isKey?: boolean;
  /** A null in one of its columns fails it: in any row, or only in those that it selects. */
  rejectsNull?: 'always' | 'where';
  /** It is what a series of migrations comes to, so a new column goes last, in a new one. */
  isHistory?: boolean;
  /** Changes a column that it has, by the name that it has for it. Absent where a column is only named, as in a key. */
  alter?(change: Alteration): Addition;
  /** A column's cells, where the rows are in the repository. */
  listValues?(name: string): string[];
  /** The rows stand in for the relation in a test of these others, by their ids. `place` is then the reference to it. */
  inputOf?: string[];
  /** Names that no column may have. */
  reserved?: ListedColumn[];
  /** Absent where a new column has no business, as in a key or in another column's test. */
  add?(columns: NewColumn[], like: string, where?: 'last', purpose?: Purpose): Addition;
  /** For one that `isHistory`: has the next migration make these changes. Calls with one purpose fill one file. */
  migrate?(changes: ListChange[], purpose: Purpose): Addition;
}

/** A change to a column that a list has. */
export type ListChange = { name: string } & (
  | { does: 'drop' }
  | { does: 'rename'; to: string }
  | ({ does: 'retype' } & Pick<NewColumn, 'type' | 'declaredType'>)
);

export interface ListedColumn {
  name: string;
  place: Place;
  type?: FieldType;
  /** The id of the record that is its type, whose columns are kept apart. */
  record?: string;
  /** Entries of their own for its members, each named by its path, as `address.city` is. */
  members?: ListedColumn[];
  /** Its members where the entry itself names them, as in `struct<city string>`. */
  recordType?: string;
  /** In DDL: its name, and all that follows the name, as the file has them, on one line and with no comments. */
  written?: { name: string; definition: string };
}

/** `copy` puts the same again under another name. `retype` only widens, and has no edit where the type is wide enough. */
export type Alteration = { name: string } & (
  | { does: 'drop' }
  | { does: 'rename'; to: string }
  | { does: 'copy'; to: string }
  | { does: 'retype'; type: FieldType }
);

export interface NewColumn {
  name: string;
  /** Left out, it is declared just as its precedent is. */
  type?: FieldType;
  /** The type in the repository's own words. */
  declaredType?: string;
  nullable: boolean;
  default?: unknown;
  description?: string;
  sample?: unknown;
  /** The wire number that is decided for it, by the path of the file. */
  numbers?: Record<string, number>;
}

/** Edits that keep every other byte, or a sentence on why a person or a specialist must make them. */
export type Addition = { edits: Edit[]; numbers?: Record<string, number> } | { refusal: string };
