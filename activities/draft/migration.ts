import { posix } from 'node:path';
import type { Site } from '../../contracts/site.js';
import type { FileChange, Tree } from '../store/tree.js';
import { lineRange, scan } from '../syntax/scan.js';
import { spell } from '../syntax/spellings.js';
import { chooseUnit } from './choose.js';
import { columnRest, declarationOf, declaredType } from './declarations.js';
import { decode, edited, encode, lineBreakAt, textOf } from './edits.js';
import { type Brief, taskAt } from './file.js';
import { mentionsIn, renames } from './names.js';
import { ALREADY_THERE, attempt, type DraftOutcome, NotCopied, open, skipped, type Task } from './task.js';

const NUMBERED = /^(?<prefix>V?)(?<number>\d+)(?<joint>[_-]+)[\w-]*?(?<suffix>(?:\.up)?\.sql)$/;
const TABLE =
  /\b(?:create|alter)\s+(?:\w+\s+)*?table\s+(?:if\s+(?:not\s+)?exists\s+)?(?:only\s+)?([\w."`]+)(\s+on\s+cluster\s+\S+)?/gi;
const TOOL_MARKS = /^--\s*(\+goose|\+migrate|migrate:|changeset|liquibase)/im;

/** A file's name may have 255 bytes. */
const LONGEST_TITLE = 150;

interface Column {
  table: string;
  add: string;
  drop: string;
}

const needed = (why: string) => open(`this file must stay as it is, and ${why}: write a new one modelled on it`);

function columnsAt(task: Task, line: number): Column[] {
  const { scan: scanned } = task;
  if (!task.additions.length) throw skipped(ALREADY_THERE);
  const [mention] = mentionsIn(task, lineRange(scanned, line));
  if (!mention || scanned.language.name !== 'sql' || task.adding !== 'field')
    throw needed('the draft writes only migrations in plain SQL');
  const unit = chooseUnit(task, mention.start);
  const declaration = declarationOf(scanned, unit, unit.lead);
  const statement = scanned.text.slice(scanned.masked.lastIndexOf(';', mention.start) + 1, mention.start);
  const [, table, cluster = ''] = [...statement.matchAll(TABLE)].at(-1) ?? [];
  if (!declaration || !table) throw needed('the draft writes only migrations in plain SQL');
  if (TOOL_MARKS.test(scanned.text)) throw needed('its migration tool has marks of its own');
  const cased = (words: string) => (/\b(CREATE|ALTER)\b/.test(statement) ? words : words.toLowerCase());
  return task.additions.map((addition) => {
    if (!addition.nullable && addition.default === undefined)
      throw needed('rows that exist need a value for a NOT NULL column');
    const name = edited(scanned.text, renames(task, declaration.name, addition, unit), declaration.name);
    const type =
      declaredType(task, addition, unit, declaration) + columnRest(task, addition, textOf(scanned, declaration.rest));
    const alter = `${cased('ALTER TABLE')} ${table}${cluster}`;
    return {
      table,
      add: `${alter} ${cased('ADD COLUMN')} ${name} ${type};`,
      drop: `${alter} ${cased('DROP COLUMN')} ${name};`,
    };
  });
}

/** A table that was later renamed, dropped or copied may not be the one, or the only one, to alter. */
function isSettled(table: string, later: string[]): boolean {
  const name = `[\\w."\`]*\\b${/(\w+)\W*$/.exec(table)?.[1]}\\b["\`]?`;
  const moved = `drop\\s+table\\s+(if\\s+exists\\s+)?${name}|${name}\\s+rename\\s+to|(rename|exchange)\\s+tables?\\s[^;]*${name}`;
  const copied = `create\\s+table\\s[^;(]*\\b(as|like)\\s+${name}`;
  return !later.some((text) => new RegExp(`${moved}|${copied}`, 'i').test(text));
}

/** One new migration for the `newFile` sites of a folder, where plain `ALTER TABLE` statements are enough. */
export async function draftMigration(brief: Brief, tree: Tree, folder: string, sites: Site[]) {
  const inFolder = (await tree.paths()).filter((path) => posix.dirname(path) === folder);
  const partsOf = (path: string) => NUMBERED.exec(posix.basename(path))?.groups;
  const series = inFolder.filter(partsOf).sort((a, b) => Number(partsOf(a)?.number) - Number(partsOf(b)?.number));
  const files = await tree.readAll([...series, ...sites.map(({ path }) => path)]);
  const textAt = (path: string) => decode(files.get(path) ?? Buffer.alloc(0)).text;
  const latest = series.at(-1) ?? '';
  const listings = latest ? await tree.grep([posix.basename(latest).replace(/(\.up)?\.sql$/, '')]) : [];
  const listing = listings.find(({ path }) => !/\.(md|sql)$/.test(path));
  const results = sites.map((site) =>
    attempt(() => {
      const scanned = scan(site.path, textAt(site.path));
      const columns = columnsAt(taskAt({ ...brief, path: site.path, scan: scanned }, site), site.line);
      if (!series.includes(site.path)) throw needed('its folder has no numbering to follow');
      if (listing) throw needed(`${listing.path} has to list the next`);
      const since = scanned.text.slice(lineRange(scanned, site.line).start);
      const later = [since, ...series.slice(series.indexOf(site.path) + 1).map(textAt)];
      if (!columns.every(({ table }) => isSettled(table, later)))
        throw needed('its table was later renamed, dropped or copied');
      return columns;
    }),
  );
  const columns = results.flatMap((result) => (result instanceof NotCopied ? [] : result));
  const { prefix = '', number = '0', joint = '_', suffix = '.sql' } = partsOf(latest) ?? {};
  const next = String(BigInt(number) + 1n).padStart(number.length, '0');
  const names = brief.additions.slice(0, 3).map(({ name }) => name);
  const title = spell(`add ${names.join(' ')}`, joint === '-' ? 'kebab' : 'snake').slice(0, LONGEST_TITLE);
  const path = posix.join(folder, `${prefix}${next}${joint}${title}${suffix}`);
  const lineBreak = lineBreakAt(scan(latest, textAt(latest)), 0);
  const file = (at: string, lines: string[]) => ({
    path: at,
    content: encode([...new Set(lines), ''].join(lineBreak)),
  });
  const [adds, drops] = [columns.map(({ add }) => add), columns.map(({ drop }) => drop).reverse()];
  const changes: FileChange[] = columns.length ? [file(path, adds)] : [];
  if (columns.length && inFolder.some((other) => other.endsWith('.down.sql'))) {
    changes.push(file(path.replace(/(\.up)?\.sql$/, '.down.sql'), drops));
  }
  const verdicts = results.map(
    (result): DraftOutcome =>
      result instanceof NotCopied ? result : { outcome: 'changed', reason: `added by the new migration ${path}` },
  );
  return { changes, verdicts };
}
