/** Names the next migration as the latest is named, and fills it. */
import { getBaseName, getFolder } from '../../syntax/sources.js';
import { type Links, type MigrationEdit, Refusal, type Series, type TextFile } from './tool.js';

export const matchNumbered = (endings: string) =>
  new RegExp(`^(?<folder>(?:.*/)?)(?<version>\\d+)_(?<words>[^/.]*)[^/]*\\.(?:${endings})$`);

export const matchOwnFolder = (file: string) =>
  new RegExp(`^(?<folder>(?:.*/)?migrations/)(?<version>\\d[\\d-]*)_(?<words>[^/]*)/${file}\\.sql$`);

export const getLatest = <File extends TextFile>({ ups }: Series<File>) => ups.at(-1) as Series<File>['ups'][number];

/** A moment goes on by a second, since some tools refuse one that no clock shows. The same base gives the same name. */
export function raiseVersion(version: string): string {
  const digits = version.replace(/\D/g, '');
  const moment = Date.parse(digits.replace(/^(20\d\d)(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)$/, '$1-$2-$3T$4:$5:$6Z'));
  if (digits.length === 14 && !Number.isNaN(moment)) {
    const next = [...new Date(moment + 1000).toISOString().replace(/\D/g, '')];
    return version.replace(/\d/g, () => next.shift() ?? '');
  }
  return version.replace(/\d+$/, (last) => String(BigInt(last) + 1n).padStart(last.length, '0'));
}

/** The next file's path, less its ending. */
export function nameNext(
  series: Series,
  title: string,
  folder = series.folder ?? getFolder(getLatest(series).file.path),
): string {
  const { file, migration } = getLatest(series);
  const [, prefix, joint] = /^(V?)[\d._-]*?\d([_-]+)[^\d]/i.exec(getBaseName(file.path)) ?? [];
  if (!joint || !migration.version) throw new Refusal('its folder has no numbering to follow');
  return `${folder}${prefix}${raiseVersion(migration.version)}${joint}${joint === '-' ? title.replaceAll('_', '-') : title}`;
}

export const detectLineBreak = ({ text }: TextFile) => (text.includes('\r\n') ? '\r\n' : '\n');

/** Where the parts of a new file go. The changes of several tables, written one by one, thereby make one file. */
export const ORDER = { head: -10, up: 0, middle: 10, down: 20, foot: 30 };

export function addLines(series: Series, path: string, order: number, lines: string[]): MigrationEdit {
  const text = `${lines.join('\n')}\n`.replace(/\r?\n/g, detectLineBreak(getLatest(series).file));
  return { path, start: 0, end: 0, text, order };
}

export const indent = (lines: string[], margin: string) => lines.map((line) => (line ? margin + line : line));

export function findHeads(series: Links[]): string[] {
  const followed = new Set(series.flatMap(({ parents }) => parents));
  return series.map(({ id }) => id).filter((id) => id && !followed.has(id));
}

export function requireOneHead(heads: string[]): string {
  const [head] = heads;
  if (head && heads.length === 1) return head;
  throw new Refusal(head ? `the series has several heads (${heads.slice(0, 4).join(', ')})` : 'the series has no head');
}
