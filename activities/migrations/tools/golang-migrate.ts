import { nameNext } from './files.js';
import { writeFiles } from './sql.js';
import type { MigrationTool } from './tool.js';

export const golangMigrate: MigrationTool = {
  name: 'golang-migrate',
  path: /^(?<folder>(?:.*\/)?)(?<version>\d+)_(?<words>[^/]*)\.(?:up|down)\.\w+$/,
  command: (folder) => `migrate -path ${folder} -database "$DATABASE_URL" up`,
  writeSql(series, title, script) {
    const stem = nameNext(series, title);
    return writeFiles(series, script, `${stem}.up.sql`, series.hasDowns ? `${stem}.down.sql` : undefined);
  },
};
