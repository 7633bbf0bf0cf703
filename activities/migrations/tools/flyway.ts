import { getFolder } from '../../syntax/sources.js';
import { getLatest, nameNext } from './files.js';
import { writeFiles } from './sql.js';
import type { MigrationTool } from './tool.js';

/** Migrations in Java and in SQL meet on the class path. */
const toResources = (folder: string) => folder.replace(/(?<=(^|\/)src\/\w+\/)(java|kotlin)\//, 'resources/');

export const flyway: MigrationTool = {
  name: 'Flyway',
  path: /^(?<folder>(?:.*\/)?)V(?<version>\d+(?:[._]\d+)*)__(?<words>[^/.]*)[^/]*\.(?:sql|java|kt)$/,
  checksums: true,
  // All the sub-folders of a location are one series.
  findRoot: (folder) => toResources(/^(.*\/)?(migrations?|flyway)\//.exec(folder)?.[0] ?? folder),
  command: () => 'flyway migrate',
  writeSql(series, title, script) {
    const { file } = series.ups.findLast((each) => each.file.path.endsWith('.sql')) ?? getLatest(series);
    const stem = nameNext(series, title, toResources(series.folder ?? getFolder(file.path)));
    return writeFiles(
      series,
      script,
      `${stem}.sql`,
      series.hasDowns ? `${stem.replace(/V(?=\d[^/]*$)/, 'U')}.sql` : undefined,
    );
  },
};
