/** Tells a migration by its path and text, and puts migrations in their series and order. */
import { MIGRATION_TOOLS } from './tools/index.js';
import type { Migration, MigrationTool, Series, TextFile } from './tools/tool.js';

const IS_DOWN = /[./]down\.\w+$|(^|\/)U\d[\d._]*__[^/]*$/;

export const isWayDown = (path: string) => IS_DOWN.test(path);

/** Reads a path as one of a tool's. */
export function parseMigrationPath(tool: MigrationTool, path: string): Migration | undefined {
  const groups = tool.path.exec(path)?.groups;
  return groups && { tool, folder: groups.folder ?? '', version: groups.version ?? '', words: groups.words ?? '' };
}

export function recogniseMigration(file: (TextFile & { category?: string }) | undefined): Migration | undefined {
  if (!file || file.category === 'test') return undefined;
  const tool = MIGRATION_TOOLS.find(({ path, content }) => path.test(file.path) && (content?.test(file.text) ?? true));
  return tool && parseMigrationPath(tool, file.path);
}

/** Compares versions part by part, as numbers: `1.10` follows `1.9`, and `007` equals `7`. */
export const byVersion = (a: Pick<Migration, 'version'>, b: Pick<Migration, 'version'>) =>
  a.version.replace(/\D/g, '.').localeCompare(b.version.replace(/\D/g, '.'), 'en', { numeric: true });

export const findRoot = ({ tool, folder }: Migration) => tool.findRoot?.(folder) ?? folder;

/** How much of its start a path shares with another. */
export const measureNearness = (path: string, other: string) =>
  [...`${path}\0`].findIndex((letter, at) => letter !== other[at]);

/** The series that some files make. Those that are no migrations may be their companions. */
export function listSeries<File extends TextFile>(files: File[]): Series<File>[] {
  const groups = new Map<string, Series<File>['ups']>();
  for (const file of files) {
    // Flyway's file for the way down is named as its migration is, with another letter.
    const migration = recogniseMigration({ ...file, path: file.path.replace(/(?<=^|\/)U(?=\d[\d._]*__[^/]*$)/, 'V') });
    const root = migration && findRoot(migration);
    if (migration && !groups.get(root ?? '')?.push({ file, migration })) groups.set(root ?? '', [{ file, migration }]);
  }
  return [...groups.values()].flatMap((group) => {
    const all = group.filter(({ file }) => !isWayDown(file.path)).sort((a, b) => byVersion(a.migration, b.migration));
    const repeats =
      !all[0]?.migration.tool.sort && new Set(all.map(({ migration }) => migration.version)).size < all.length;
    // Sub-folders whose versions repeat are one series each, such as one for each database.
    const folders = repeats ? [...new Set(all.map(({ migration }) => migration.folder))] : [undefined];
    return folders.flatMap((folder) => {
      const ups = all.filter(({ migration }) => folder === undefined || migration.folder === folder);
      const latest = ups.findLast(({ migration }) => migration.tool.name) ?? ups.at(-1);
      if (!latest) return [];
      const { tool } = latest.migration;
      const nearness = ({ path }: TextFile) => measureNearness(path, latest.file.path);
      const companions = files
        .filter(({ path }) => tool.companions?.test(path))
        .sort((a, b) => nearness(b) - nearness(a));
      const series = { tool, ups, hasDowns: all.length < group.length, companions };
      return { ...series, ups: tool.sort?.(series) ?? ups };
    });
  });
}

/** Those of a repository's paths that may be migrations of some tools, and the companions that those may have. */
export function listSeriesPaths(paths: string[], isWanted: (tool: MigrationTool) => boolean): string[] {
  const own = paths.filter((path) => !/(^|\/)(node_modules|site-packages|dbt_packages)\//.test(path));
  const found = MIGRATION_TOOLS.filter(isWanted).flatMap(({ path, companions }) => {
    const migrations = own.filter((each) => path.test(each));
    return migrations.length ? [...migrations, ...own.filter((each) => companions?.test(each))] : [];
  });
  return [...new Set(found)];
}
