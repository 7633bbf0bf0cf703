/** Jobs that append a data frame to a table that no DDL defines. The table refuses a column that it does not have. */
import { readCode } from '../../syntax/comments.js';
import type { Source } from '../../syntax/sources.js';
import { findDecided, isLive, joinNames, type Planner, type RepoStep } from '../plan/step.js';

interface Sink {
  database: string;
  /** A file that writes to it has one of these. */
  words: string[];
  writes(code: string): boolean;
  /** The job lets the table take new columns. */
  evolves: RegExp;
  advice: string;
}

const SINKS: Sink[] = [
  {
    database: 'Delta',
    words: ['delta'],
    writes: (code) =>
      (/\bformat\(\s*["']delta["']/.test(code) && /\.write(Stream)?\b/.test(code)) ||
      /\bwrite_delta(lake)?\(|\bwhenNotMatchedInsertAll\b|\binsertAll\(/.test(code),
    evolves:
      /(mergeSchema|overwriteSchema|autoMerge\.enabled)["']?\s*[,=]\s*["']?true|withSchemaEvolution|schema_mode/i,
    advice:
      'Run ALTER TABLE ... ADD COLUMNS, or give the write the option mergeSchema. Without that an append or an overwrite fails, and a MERGE leaves the column out.',
  },
  {
    database: 'BigQuery',
    words: ['bigquery', 'to_gbq', 'bq load'],
    writes: (code) =>
      /\bWRITE_APPEND\b|\binsert_rows(_json|_from_dataframe)?\(/.test(code) ||
      (/\bload_table_from_\w+\(|\bbq load\b/.test(code) && !/WRITE_TRUNCATE|--replace\b/.test(code)) ||
      (/\bto_gbq\(|\bformat\(\s*["']bigquery["']/.test(code) && /["']append["']/.test(code)),
    evolves: /ALLOW_FIELD_ADDITION|allowFieldAddition/,
    advice:
      'Run ALTER TABLE ... ADD COLUMN, or give a load or query job the schema update option ALLOW_FIELD_ADDITION. A streaming insert has no such option.',
  },
];

const PROGRAM = /\.(py|ipynb|scala|java|kt|[jt]s|go|sh)$/;

/** A job often has its columns from another file, and a large repository may have many jobs. */
const MOST_NAMED = 5;

export const planAppends: Planner = async ({ edits, after }, { decisions }) => {
  const gaining = edits.filter((edit) => edit.before && edit.after && PROGRAM.test(edit.path) && isLive(edit.after));
  const names = [...new Set(gaining.flatMap((edit) => findDecided(edit, decisions)))];
  if (!names.length) return [];
  const steps: RepoStep[] = [];
  for (const { database, words, writes, evolves, advice } of SINKS) {
    const isWriter = (file: Source) => PROGRAM.test(file.path) && isLive(file) && writes(readCode(file));
    const all = (await after.read(await after.quoting(words, []))).filter(isWriter);
    const edited = all.filter(({ path }) => gaining.some((edit) => edit.path === path));
    const paths = (edited.length ? edited : all)
      .filter((file) => !evolves.test(readCode(file)))
      .map(({ path }) => path);
    if (!paths.length) continue;
    const more = paths.length > MOST_NAMED ? [`${paths.length - MOST_NAMED} more`] : [];
    const jobs = joinNames([...paths.slice(0, MOST_NAMED), ...more]);
    steps.push({
      kind: 'ddl',
      phase: 'prepare',
      path: paths[0],
      database,
      text: `If ${joinNames(names)} reaches a ${database} table through ${jobs}, that table must have it first, unless a step above adds it. ${advice}`,
      oldRows: `Null in ${joinNames(names)}.`,
    });
  }
  return steps;
};
