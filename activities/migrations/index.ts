/**
 * Migrations: which tool a file belongs to, what a series leaves, and how the next one is written.
 *
 * `writeMigration` takes an addition, a drop, a renaming or a change of type, in the tool's own words. Two callers find
 * those words, so most code needs neither a series nor a tool:
 *
 * - A table that migrations declare is in the flow. Its list of columns has `add` and `migrate`.
 * - A table that a SQLAlchemy or Django model declares is edited there, and `findModelChanges` reads what that did.
 */
export { replayHistory } from './history.js';
export { findModelChanges, type ModelChange, type ModelChanges, writeModelMigration } from './models.js';
export {
  byVersion,
  findRoot,
  isWayDown,
  listSeries,
  listSeriesPaths,
  parseMigrationPath,
  recogniseMigration,
} from './series.js';
export { findHeads, raiseVersion } from './tools/files.js';
export { MIGRATION_TOOLS } from './tools/index.js';
export type { ColumnChange, Links, Migration, MigrationEdit, Series, StoredColumn, StoredTable } from './tools/tool.js';
export { type Purpose, type Written, writeMigration, writeStatements } from './write.js';
