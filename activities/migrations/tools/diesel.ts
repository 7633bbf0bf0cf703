import { getLatest, matchOwnFolder, raiseVersion } from './files.js';
import { writeFiles } from './sql.js';
import type { MigrationTool } from './tool.js';

export const diesel: MigrationTool = {
  name: 'Diesel',
  path: matchOwnFolder('(?:up|down)'),
  command: () => 'diesel migration run',
  writeSql(series, title, script) {
    const { folder, version } = getLatest(series).migration;
    const own = `${folder}${raiseVersion(version)}_${title}`;
    return writeFiles(series, script, `${own}/up.sql`, `${own}/down.sql`);
  },
};
