import type { FileRef } from '../../../contracts/site.js';
import { phrase } from '../../text/phrase.js';
import type { Commands, Ddl } from '../../warehouses/warehouse.js';
import type { Phase, PlannedStep } from '../plan/step.js';

/** The database that a file defines something in. */
export interface Database extends FileRef {
  ddl: Ddl;
  /** Neither the workspace nor the SQL shows which it is. */
  isGuessed?: boolean;
}

/** A longer statement is better read from its file than from a report. */
const LONGEST_STATEMENT = 4000;

/** What a program, a template or a migration tool fills in. In a string, only a template's marks count. */
function findPlaceholder(sql: string): string | undefined {
  const outsideStrings = /\$?\{\{?\s*[\w.]*\s*\}\}?|\$?\{[\w{%]|\$\(\w+\)|%\(\w+\)s|%s\b/;
  return (outsideStrings.exec(sql.replace(/'(?:''|[^'])*'/g, '')) ?? /\{\{.*?\}\}|__unknown\w*/.exec(sql))?.[0];
}

/** A step that says which database it is for. It has a command only if that runs as it stands. */
export function writeStep(database: Database, phase: Phase, task: string, commands: Commands = {}): PlannedStep {
  const { repo, path, ddl, isGuessed } = database;
  const { sql = [], note, oldRows } = commands;
  // A statement may end in a comment.
  const script = sql.map((statement) => `${statement}${/--[^\n']*$/.test(statement) ? '\n' : ''};`).join('\n');
  const placeholder = findPlaceholder(script);
  const isLong = sql.some((statement) => statement.length > LONGEST_STATEMENT);
  const where = isGuessed
    ? `In the database of ${repo}/${path}, which is taken for ${ddl.name} until the repository has a "dialect",`
    : `In the ${ddl.name} database of ${repo}/${path},`;
  const remark = isLong
    ? 'The statement is too long to show: take it from that file.'
    : placeholder && `Put in what ${placeholder} stands for when the file runs, in: ${script.replaceAll('\n', ' ')}`;
  return {
    kind: 'ddl',
    phase,
    repo,
    path,
    database: ddl.name,
    text: phrase(' ', where, `${task}.`, note, remark),
    command: (!remark && script) || undefined,
    oldRows,
    needsFiles: isLong,
  };
}
