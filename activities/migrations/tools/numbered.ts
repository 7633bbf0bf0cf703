import { getLatest, nameNext } from './files.js';
import { writeFiles, writeMarked } from './sql.js';
import { type MigrationTool, Refusal } from './tool.js';

/** Numbered files in a folder of migrations, which a runner of the repository's own may apply. */
export const numbered: MigrationTool = {
  path: /^(?<folder>(?:.*\/)?(?:\w*migrations?|migrate)\/(?:.*\/)?)v?(?<version>\d+(?:[._-]\d+)*)[_-]+(?<words>[^/.]*)[^/]*(?<![._](?:test|spec))\.(?:sql|cql|py|[cm]?[jt]s|go|rb|php|exs|cs)$/i,
  writeSql(series, title, script) {
    const { text } = getLatest(series).file;
    if (/^--\s*\+migrate up/im.test(text))
      return writeMarked('-- +migrate Up', '-- +migrate Down')(series, title, script);
    if (/^--\s*(\+goose|migrate:|changeset)/im.test(text)) throw new Refusal('its tool has marks of its own');
    const stem = nameNext(series, title);
    return writeFiles(series, script, `${stem}.sql`, series.hasDowns ? `${stem}.down.sql` : undefined);
  },
};
