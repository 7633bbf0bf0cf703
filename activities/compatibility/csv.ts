import { parseRows } from '../syntax/csv-rows.js';
import type { Source } from '../syntax/sources.js';
import { type Fault, listIntroduced, type Rule } from './rule.js';

function findRaggedRows(source: Source): Fault[] {
  const [header, ...rows] = parseRows(source);
  const ragged = rows.filter(({ cells }) => cells.length !== header?.cells.length);
  const [first] = ragged;
  if (!header || !first) return [];
  const counts = `The header has ${header.cells.length} cells and this row has ${first.cells.length}`;
  const message = `${counts}; ${ragged.length} of ${rows.length} rows differ. Give every row a cell for each column, even an empty one.`;
  const offset = source.text.split('\n', first.line).join('\n').length;
  return [{ rule: 'csv-out-of-step', key: 'ragged', offset, message }];
}

/** A new file is left alone, since a fixture may be ragged on purpose. */
export const csvInStep: Rule = ({ edits }) =>
  edits
    .filter(({ path, status }) => status === 'modified' && /\.[ct]sv$/i.test(path))
    .flatMap((edit) => listIntroduced(edit, findRaggedRows));
