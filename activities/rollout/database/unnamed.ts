/** Tables whose whole name a program or a template fills in. The flow has no relation for them, but they are live. */
import { isSqlFile } from '../../flow/extractors/plain-sql/index.js';
import { readScript } from '../../flow/extractors/plain-sql/read-script.js';
import { readStrings, renderScript } from '../../flow/extractors/plain-sql/templates.js';
import { quoteColumn, quoteCreation } from '../../flow/extractors/plain-sql/written.js';
import { UNKNOWN_VALUE } from '../../flow/source/pieces.js';
import { detectDialect } from '../../flow/sql/dialects.js';
import { loadSqlParser } from '../../flow/sql/parser.js';
import { recogniseMigration } from '../../migrations/index.js';
import { hash } from '../../store/hash.js';
import { changesCode, type Diff } from '../../syntax/diff.js';
import type { Source } from '../../syntax/sources.js';
import { WAREHOUSES } from '../../warehouses/dialects/index.js';
import { type Change, isLive, type PlannedStep } from '../plan/step.js';
import { parseTable } from './read-table.js';
import { planCopy, planTable } from './tables.js';

function readUnnamed(source: Source, { dialects }: Change) {
  const { repo, path, text } = source;
  const [file, inProgram] = [{ repo, path, text, id: hash(text) }, !isSqlFile(path)];
  const texts = (inProgram ? readStrings(file) : [renderScript(file)]).flatMap((variants) => variants.slice(0, 1));
  return texts.flatMap((sql) => {
    const shown = dialects?.[repo] ?? detectDialect(sql.text);
    const script = { file, dialect: shown ?? 'postgresql', isSure: shown !== undefined, inProgram };
    // A template's value is rendered as a call, which no table can be named. A word of its length keeps the offsets.
    const named = { ...sql, text: sql.text.replaceAll(`${UNKNOWN_VALUE}()`, `${UNKNOWN_VALUE}__`) };
    return readScript(named, script.dialect).flatMap((change) => {
      if (change.does !== 'create' || change.isTemporary || !change.table.name.includes(UNKNOWN_VALUE)) return [];
      const creation = quoteCreation(change, script);
      if (inProgram && /^create\s+or\s+replace\b/i.test(creation.text)) return [];
      const columns = change.columns.map((column) => ({ name: column.name, written: quoteColumn(column, script) }));
      const table = parseTable({ ...creation, target: creation.written }, columns);
      return { repo, path, ddl: WAREHOUSES[script.dialect].ddl, isGuessed: !shown, table };
    });
  });
}

export async function planUnnamed({ edits }: Diff, change: Change): Promise<PlannedStep[]> {
  const steps: PlannedStep[] = [];
  for (const edit of edits) {
    const { before, after } = edit;
    if (!before || !after || !/\bcreate\s+(\w+\s+){0,3}table\b/i.test(after.text)) continue;
    if (!isLive(after) || recogniseMigration(after) || !changesCode(edit)) continue;
    await loadSqlParser();
    const olds = readUnnamed(before, change).map(({ table }) => table);
    for (const own of readUnnamed(after, change)) {
      // Several may have the same blank for a name, and are then told apart by their order.
      const at = olds.findIndex(({ written }) => written === own.table.written);
      const [old] = at < 0 ? [] : olds.splice(at, 1);
      if (!old) continue;
      const phases = Object.values(planTable({ ...own, old }, change.renamed));
      steps.push(...phases.flatMap((phase) => phase.steps), ...planCopy({ ...own, old }, change.renamed));
    }
  }
  return steps;
}
