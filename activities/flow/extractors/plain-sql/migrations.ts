/** Puts migrations in their series and order, and writes the next one. */
import { posix } from 'node:path';
import { snakeCase } from 'change-case';
import { byVersion, type Migration, recogniseMigration } from '../../../syntax/migration-tools.js';
import { pushTo } from '../../graph/catalog.js';
import type { Addition } from '../../graph/extractor.js';
import { detectLineBreak, makeInsertion, type TextFile } from '../../source/place.js';

export interface Series {
  /** Those that lead forward, oldest first. */
  ups: { file: TextFile; migration: Migration }[];
  hasDowns: boolean;
}

const IS_DOWN = /[./]down\.sql$|(^|\/)U\d[\d._]*__[^/]*$/;
const DOWN_SECTION = /^--\s*(\+goose down|\+migrate down|migrate:down)/im;
const HAS_MARKS = /^--\s*(\+goose|\+migrate|migrate:|changeset|liquibase)/im;
/** A file's name may have 255 bytes. */
const LONGEST_TITLE = 150;

/** Where a file stops leading forward. */
export const findEndOfUp = ({ text }: TextFile) => DOWN_SECTION.exec(text)?.index;

export function sortIntoSeries(files: TextFile[]): { series: Series[]; others: TextFile[] } {
  const groups = new Map<string, Series['ups']>();
  const others: TextFile[] = [];
  for (const file of files) {
    const migration = recogniseMigration(file);
    // Flyway takes all the sub-folders of a location as one series.
    const root = migration?.tool.name === 'Flyway' ? /^(.*\/)?(migrations?|flyway)\//.exec(file.path)?.[0] : undefined;
    if (migration) pushTo(groups, root ?? migration.folder, { file, migration });
    else if (!IS_DOWN.test(file.path)) others.push(file);
  }
  const series = [...groups.values()].flatMap((group) => {
    const ups = group
      .filter(({ file }) => !IS_DOWN.test(file.path))
      .sort((a, b) => byVersion(a.migration, b.migration));
    const repeats = new Set(ups.map(({ migration }) => migration.version)).size < ups.length;
    // Sub-folders whose versions repeat are one series each, such as one for each database.
    const folders = repeats ? [...new Set(ups.map(({ migration }) => migration.folder))] : [undefined];
    return folders.map((folder) => ({
      ups: ups.filter(({ migration }) => folder === undefined || migration.folder === folder),
      hasDowns: ups.length < group.length,
    }));
  });
  return { series, others };
}

export const refuseToEdit = (why: string) => ({
  refusal: `This migration may have been applied, and ${why}: write a new one modelled on it.`,
});

/** The statements for the next migration, beside `model`. Those of several tables go into one file. */
export function writeMigration(
  series: Series,
  model: TextFile,
  names: string[],
  up: string[],
  down: string[],
): Addition {
  const { file: latest, migration } = series.ups.at(-1) as Series['ups'][number];
  const [, prefix, joint] = /^(V?)[\d._-]*?\d([_-]+)[^\d]/i.exec(posix.basename(latest.path)) ?? [];
  if (HAS_MARKS.test(latest.text)) return refuseToEdit('its tool has marks of its own');
  if (!joint) return refuseToEdit('its folder has no numbering to follow');
  const [, kept = '', last = '0'] = /^(.*?)(\d+)$/.exec(migration.version) ?? [];
  const version = kept + String(BigInt(last) + 1n).padStart(last.length, '0');
  const title = snakeCase(`add ${names.slice(0, 3).join(' ')}`).replaceAll('_', joint === '-' ? '-' : '_');
  const stem = posix.join(posix.dirname(model.path), `${prefix}${version}${joint}${title.slice(0, LONGEST_TITLE)}`);
  const isPaired = latest.path.endsWith('.up.sql');
  const file = (ending: string, lines: string[]) =>
    makeInsertion({ repo: model.repo, path: stem + ending }, 0, [...lines, ''].join(detectLineBreak(latest.text)));
  return {
    edits: [file(isPaired ? '.up.sql' : '.sql', up), ...(series.hasDowns && !prefix ? [file('.down.sql', down)] : [])],
  };
}
