/** What a migration tool is to the rest of the code. */
import type { FieldType } from '../../../contracts/field.js';
import type { SqlDialect } from '../../../contracts/workspace.js';

export interface TextFile {
  path: string;
  text: string;
}

/** A column in its tool's own words. In SQL, names have the quotes that they need. */
export interface StoredColumn {
  name: string;
  /** `VARCHAR(20)`, `sa.String(20)` or `:string, limit: 20`. */
  type: string;
  nullable: boolean;
  /** The type and all that follows it. Left out, the tool writes it from `type`, `nullable` and `default`. */
  definition?: string;
  default?: unknown;
  /** A clause on why no plain migration can create it, such as "it is a foreign key". */
  unwritable?: string;
}

/** A drop and a change of type have the old column whole, so that the way down can bring it back. */
export type ColumnChange = { table: string; schema?: string; column: StoredColumn } & (
  | { does: 'add'; like?: StoredColumn }
  | { does: 'drop' }
  | { does: 'rename' | 'retype'; to: StoredColumn }
);

/** A table as a model, a schema file or a history of migrations declares it. Offsets are those of the names. */
export interface StoredTable {
  name: string;
  schema?: string;
  path: string;
  offset: number;
  columns: (StoredColumn & { path: string; offset: number })[];
}

/** One thing that an old migration did. A change of type may leave out what it keeps. */
export type PastChange = { table: string; schema?: string; offset: number } & (
  | { does: 'create table' | 'drop table' }
  | { does: 'rename table'; to: string }
  | { does: 'add'; column: StoredColumn }
  | { does: 'retype'; name: string; to: Partial<StoredColumn> }
  | { does: 'drop'; name: string }
  | { does: 'rename'; name: string; to: string }
);

/** Replaces a stretch of a file, or adds to a new one. Edits at one offset go by `order`, and equal ones are made once. */
export interface MigrationEdit {
  path: string;
  start: number;
  end: number;
  text: string;
  order?: number;
}

export interface Migration {
  tool: MigrationTool;
  folder: string;
  /** Empty where the file's name has none. */
  version: string;
  /** The same for the up and the down file of one migration. */
  words: string;
}

/** The migrations that one database runs in turn. */
export interface Series<File extends TextFile = TextFile> {
  /** That of its latest migration. */
  tool: MigrationTool;
  /** Those that lead forward, oldest first. */
  ups: { file: File; migration: Migration }[];
  hasDowns: boolean;
  /** The repository's files that match the tool's `companions`, nearest first. */
  companions: File[];
  dialect?: SqlDialect;
  /** Which of its sub-folders takes the next migration, if not that of the latest. */
  folder?: string;
}

/** Statements of SQL. Those with a higher `order` run later on the way up, and earlier on the way down. */
export interface SqlScript {
  up: string[];
  down: string[];
  order?: number;
}

/** A migration's own id, and the ids of those that it follows. */
export interface Links {
  id: string;
  parents: string[];
}

export interface Stamp {
  start: number;
  end: number;
  text: string;
  spell(version: string): string;
}

export interface MigrationTool {
  name?: string;
  /** Matches its files. The groups are the folder of one series, the version, and the words after that. */
  path: RegExp;
  content?: RegExp;
  /** It stores a checksum, so even a changed comment stops it. */
  checksums?: boolean;
  /** For a tool whose files may grow: the parts of one that have been applied. */
  listApplied?(file: TextFile): string[];
  /** For a tool that orders migrations by what each names, not by version. */
  links?(file: TextFile): Links;
  /** What the folders of one series share, where it may have several. */
  findRoot?(folder: string): string;
  /** Puts a series in order, where versions do not. */
  sort?<File extends TextFile>(series: Series<File>): Series<File>['ups'];
  /** Applies the pending migrations. `folder` is ready for a shell. */
  command?(folder: string): string;
  /** What two branches that each add a migration need, where the order of their versions does not settle it. */
  onSecondMerge?: string;
  /** Where a companion has the latest version of a migration's series, and how it would write another. */
  findStamp?(migration: Migration, file: TextFile): Stamp | undefined;
  /** Files that the tool keeps in step with its migrations, and `write` therefore edits. */
  companions?: RegExp;
  /** The files that say what the tables should be, and how to read one. */
  models?: { paths: RegExp; read(file: TextFile): StoredTable[] };
  /** For a tool whose migrations are not SQL, and are all that declares the tables. */
  readHistory?(file: TextFile): PastChange[];
  /** How it writes a type, where that is not as the dialect of SQL does. */
  spellType?(type: FieldType, series: Series): string | undefined;
  /** Lays statements out as the next migration. `title` is in snake case. */
  writeSql?(series: Series, title: string, script: SqlScript): MigrationEdit[];
  /** The next migration, if it takes more than `writeSql`. Both throw a `Refusal` for what is not plain. */
  write?(series: Series, title: string, changes: ColumnChange[]): MigrationEdit[];
}

/** Its message is a clause on why a person or a specialist must write the migration. */
export class Refusal extends Error {}

export function invert(change: ColumnChange): ColumnChange {
  if ('to' in change) return { ...change, column: change.to, to: change.column };
  return { ...change, does: change.does === 'add' ? 'drop' : 'add' };
}
