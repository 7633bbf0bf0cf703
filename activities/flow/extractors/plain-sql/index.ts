/** The extractor of plain SQL: DDL, views, writes and migrations, in files of their own or in a program's strings. */
import { LRUCache } from 'lru-cache';
import { isWayDown, listSeries, listSeriesPaths, recogniseMigration } from '../../../migrations/index.js';
import { findEmbeddedSql } from '../../../syntax/embedded-sql.js';
import type { Extractor } from '../../graph/extractor.js';
import type { Sql } from '../../source/pieces.js';
import type { TextFile } from '../../source/place.js';
import { type DialectName, detectDialect } from '../../sql/dialects.js';
import { loadSqlParser } from '../../sql/parser.js';
import { findEndOfUp } from './migrations.js';
import { type Change, readScript } from './read-script.js';
import type { Script } from './replay.js';
import { defineTables } from './tables.js';
import { readStrings, renderScript } from './templates.js';

export const isSqlFile = (path: string) => /\.(sql|ddl|hql|psql|pgsql|bq|bql)(\.j2|\.jinja2?)?$/i.test(path);

const scripts = new LRUCache<string, Script>({
  maxSize: 48 * 1024 * 1024,
  sizeCalculation: ({ file }) => file.text.length + 500,
});

/** Most scripts are the same objects at the next commit, and so is then all that is made of them. */
const defined = new WeakMap<Script, ReturnType<typeof defineTables>>();

/** A statement that another way through the template gives differently is a variant of it. */
export function readVariants([first, ...others]: Sql[], dialect: DialectName): Change[] {
  const changes = first ? readScript(first, dialect) : [];
  for (const other of others) {
    const unmatched = new Set(changes);
    for (const change of readScript(other, dialect)) {
      const isAlike = ({ does, table }: Change) =>
        does === change.does && (does === 'query' || table.name === change.table.name);
      const match = [...unmatched].find(isAlike);
      if (!match) changes.push(change);
      else if (match.cut.sql.text !== change.cut.sql.text)
        match.cut.variants = [...(match.cut.variants ?? []), change.cut.sql];
      if (match) unmatched.delete(match);
    }
  }
  return changes;
}

function read(file: TextFile, stated: DialectName | undefined, usual: DialectName | undefined): Script {
  const key = `${file.repo} ${file.path} ${file.id} ${stated} ${usual}`;
  const known = scripts.get(key);
  if (known) return known;
  const inProgram = !isSqlFile(file.path);
  const texts = inProgram ? readStrings(file) : [renderScript(file, findEndOfUp(file))];
  const shown =
    stated ??
    detectDialect(
      texts
        .flat()
        .map(({ text }) => text)
        .join('\n'),
    ) ??
    usual;
  const dialect = shown ?? 'postgresql';
  const changes = texts.flatMap((variants) => readVariants(variants, dialect));
  const script = { file, changes, dialect, isSure: shown !== undefined, inProgram };
  scripts.set(key, script);
  return script;
}

/** The dialect that most of a sample of files show. */
function findUsualDialect(files: TextFile[]): DialectName | undefined {
  const shown = files.slice(0, 300).flatMap(({ text }) => detectDialect(text.slice(0, 20_000)) ?? []);
  const count = (dialect: DialectName) => shown.filter((each) => each === dialect).length;
  return [...new Set(shown)].sort((a, b) => count(b) - count(a))[0];
}

export const plainSql: Extractor = {
  name: 'plain-sql',
  reads: 'tables',
  async extract(repository, taken) {
    const isOwn = (path: string) =>
      !taken.has(path) && !/(^|\/)(node_modules|dbt_packages|dbt_modules|target\/(compiled|run))\//.test(path);
    const files = await repository.read(repository.paths.filter((path) => isSqlFile(path) && isOwn(path)));
    const candidates = await repository.read(
      (repository.programs ?? []).filter((path) => !isSqlFile(path) && isOwn(path)),
    );
    const programs = candidates.filter(
      (file) => !recogniseMigration(file) && findEmbeddedSql(file.path, file.text).length,
    );
    const near = listSeriesPaths(repository.paths, ({ writeSql }) => Boolean(writeSql));
    // Flyway's migrations in Java have their SQL in strings, and their versions count.
    const isScript = ({ path }: TextFile) => isSqlFile(path) || /\.(java|kt)$/.test(path);
    const beside = await repository.read(near.filter((path) => !isSqlFile(path) && isOwn(path)));
    const series = listSeries([...files, ...beside]).filter(({ ups }) => ups.some(({ file }) => isScript(file)));
    const applied = new Set(series.flatMap(({ ups }) => ups.map(({ file }) => file)));
    const others = files.filter((file) => !applied.has(file) && !isWayDown(file.path));
    // A tool's own schema file is edited along with its migrations.
    const schemas = series.flatMap(({ tool, companions }) => (tool.models ? companions : []));
    if (files.length || programs.length || series.length) await loadSqlParser();
    const usual = findUsualDialect(files);
    const open = (file: TextFile) => read(file, repository.dialect, usual);
    const parts = [
      ...series.map((each) =>
        defineTables(
          each.ups
            .map(({ file }) => file)
            .filter(isScript)
            .map(open),
          each,
        ),
      ),
      ...[...others, ...programs].map(open).map((script) => {
        const part = defined.get(script) ?? defineTables([script]);
        defined.set(script, part);
        return part;
      }),
    ];
    return {
      paths: [...new Set([...files, ...[...applied].filter(isScript), ...schemas])].map(({ path }) => path),
      definitions: parts.flatMap(({ definitions }) => definitions),
      lists: parts.flatMap(({ lists }) => lists),
      unknowns: [],
    };
  },
};
