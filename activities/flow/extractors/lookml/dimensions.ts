/** Writes a new dimension after its precedent, in the precedent's layout. */
import type { FieldType } from '../../../../contracts/field.js';
import type { DeclaredItem } from '../../graph/extractor.js';
import {
  detectLineBreak,
  type Edit,
  findLineEnd,
  findLineStart,
  makeInsertion,
  readIndent,
} from '../../source/place.js';
import { TABLE } from './compose.js';
import { findChild } from './parse.js';
import type { Merged, View } from './project.js';

const TYPES: Partial<Record<FieldType, string>> = {
  bool: 'yesno',
  int32: 'number',
  int64: 'number',
  double: 'number',
  decimal: 'number',
  timestamp: 'date_time',
  date: 'date',
};

/** Who may see the precedent, and where it is shown, holds for its neighbour too. */
const INHERITED = ['hidden', 'view_label', 'group_label', 'required_access_grants'];
const OF_TIME = ['type', 'timeframes', 'datatype', 'convert_tz'];

function writeDimension(
  precedent: Merged,
  { column, sql }: DeclaredItem,
): { head: string; lines: string[] } | undefined {
  const copy = (key: string) => {
    const { file, start, end } = findChild(precedent, key) ?? {};
    return file?.text.slice(start, end) ?? [];
  };
  const { name, type, description } = column;
  const expression = sql.replace(/\s+as\s+\S+$/i, '').replaceAll(TABLE, () => `\${TABLE}`);
  // Looker runs the Liquid of a description, and fills in its constants.
  if (!/^[A-Za-z_]\w*$/.test(name) || /\{[{%]|@\{/.test(description ?? '') || expression.includes(';;'))
    return undefined;
  const isGroup = precedent.key === 'dimension_group' && (!type || type === 'timestamp');
  const own = type
    ? [`type: ${TYPES[type] ?? 'string'}`, ...(type === 'date' ? ['datatype: date'] : [])]
    : OF_TIME.flatMap(copy);
  const lines = [
    ...INHERITED.flatMap(copy),
    ...(description ? [`description: "${description.replace(/[\s\p{Cc}]+/gu, ' ').replace(/["\\]/g, '\\$&')}"`] : []),
    ...(isGroup && type ? ['type', 'timeframes'].flatMap(copy) : own),
    `sql: ${expression} ;;`,
  ];
  return { head: `${isGroup ? 'dimension_group' : 'dimension'}: ${name}`, lines };
}

/** Nothing if a name is taken, or a text cannot be written safely. */
export function addDimensions(view: View, items: DeclaredItem[]): Edit[] | undefined {
  const edits: Edit[] = [];
  for (const item of items) {
    const precedent = view.fields.get(item.like);
    const written = precedent && !view.fields.has(item.column.name) && writeDimension(precedent, item);
    if (!precedent || !written) return undefined;
    const { file, start, end } = precedent;
    const { text } = file;
    const [newline, indent] = [detectLineBreak(text), readIndent(text, start)];
    const inner = /\n([ \t]*)\S/.exec(text.slice(start, end))?.[1];
    const body = written.lines.map((line) => (inner === undefined ? ` ${line}` : newline + inner + line)).join('');
    const block = `${written.head} {${body}${inner === undefined ? ' ' : newline + indent}}`;
    const lineEnd = findLineEnd(text, end);
    const isAlone = /^\s*(#.*)?$/.test(text.slice(end, lineEnd));
    const isSpaced =
      /^\r?\n[ \t]*\r?\n/.test(text.slice(lineEnd, lineEnd + 200)) ||
      /\n[ \t]*\r?\n$/.test(text.slice(0, findLineStart(text, start)).slice(-200));
    edits.push(
      isAlone
        ? makeInsertion(file, lineEnd, `${newline.repeat(isSpaced ? 2 : 1)}${indent}${block}`)
        : makeInsertion(file, end, ` ${block}`),
    );
  }
  return edits;
}
