/** All that Fieldwork knows of one kind of database: how its SQL is written, and how its live tables are changed. */

export interface Warehouse {
  /** Words that few other dialects have. They only choose where the workspace and the project name no dialect. */
  sign?: RegExp;
  /** Its names for `SCALARS`, in their order and parted by `|`, with `-` for a type that it lacks. */
  types: string;
  /** `%` stands for the type of the items. */
  list?: string;
  quotes: string;
  /** A backslash in a string escapes what follows it. */
  backslash?: boolean;
  ddl: Ddl;
}

export const SCALARS = [
  'string',
  'bool',
  'int32',
  'int64',
  'double',
  'decimal',
  'timestamp',
  'date',
  'bytes',
  'json',
] as const;

export interface Column {
  /** In lower case, with no quotes. */
  name: string;
  /** Its name as the file has it. */
  written: string;
  /** All that follows the name, on one line. */
  definition: string;
  type: string;
  default?: string;
  isRequired: boolean;
  /** What the definition has besides its type, its default, its comment and whether it may be null. */
  others: string;
  /** The definition less its default, and less its `NOT NULL`. */
  without: { default: string; notNull: string };
  isComputed?: boolean;
  isPartition?: boolean;
}

export interface Table {
  /** Its name as the file has it, with its schema and quotes. */
  written: string;
  /** That name with any `ON CLUSTER`. */
  target: string;
  /** What stands before the name, such as `CREATE EXTERNAL TABLE`. */
  head: string;
  columns: Column[];
  /** The entries of its list that are no columns: keys, checks, and indexes that are declared there. */
  constraints: string[];
  /** What follows the list: its engine, partitions and settings. */
  tail: string;
  /** Its `CREATE INDEX` statements. */
  indexes: string[];
}

export interface TableChange {
  /** Its constraints, tail and indexes have the new name of a renamed column. */
  old: Table;
  table: Table;
  added: Column[];
  /** Each as it was and as it is to be. */
  kept: [Column, Column][];
  dropped: Column[];
}

export interface View {
  kind: 'view' | 'materialized view' | 'dynamic table';
  written: string;
  target: string;
  /** Its whole statement. */
  text: string;
  /** What stands before its query, and the query. */
  head: string;
  query: string;
  /** All of its columns stay as they are, and any new ones follow them. */
  onlyAppends: boolean;
  /** The statements of the tables that it reads, with none for one that the workspace does not define. */
  sources: (string | undefined)[];
}

/** Statements with no semicolon. With none, the note says what a person must do. */
export interface Commands {
  sql?: string[];
  note?: string;
  /** What the rows that are there will hold, if that is not the usual. For a new column, it is the value alone. */
  oldRows?: string;
}

export interface Ddl {
  /** As people call it. */
  name: string;
  /** Matches a statement that is this warehouse's, though the flow reads it in a kindred dialect. */
  claims?: RegExp;
  /** A view keeps a column that it uses from being dropped or retyped, and a view that it reads from being dropped. */
  viewsLockColumns?: boolean;
  /** An index is named within its table, not its schema. */
  indexesByTable?: boolean;
  /** What `DROP` calls a view of this kind, if not the kind itself. */
  nameView?(kind: View['kind']): string;
  add(column: Column, change: TableChange): Commands;
  rename(old: Column, column: Column, change: TableChange): Commands;
  retype(old: Column, column: Column, change: TableChange): Commands;
  /** Absent where `NOT NULL` is not enforced, or is part of the type. */
  setRequired?(column: Column, change: TableChange): Commands;
  setDefault(column: Column, change: TableChange): Commands;
  drop(column: Column, change: TableChange): Commands;
  /** Gives every row's `to` the value of its `from`. */
  copy(from: Column, to: Column, table: Table): Commands;
  /** Whether the commands above bring about the change to the table's tail too. */
  coversTail?(change: TableChange): boolean;
  /** For a change that no `ALTER` makes: a new table takes the old one's place. Views on it are made again. */
  rebuild?(change: TableChange): Commands | undefined;
  /** Nothing if the view must be dropped and created. */
  replaceView(view: View): Commands | undefined;
  /** Creates a view that has been dropped. With no statement, it is not dropped by a command either. */
  createView(view: View): Commands;
}
