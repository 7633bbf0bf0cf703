import { type FieldType, readType } from '../../contracts/field.js';
import { findLanguage } from '../syntax/languages/index.js';
import { parseOutline, type Span } from '../syntax/outline.js';
import { findName, sameName } from '../syntax/spellings.js';
import { readWritten } from '../syntax/types.js';
import { findNamePart, readDescribedType } from './descriptors.js';
import { splitLines, unquote } from './edits.js';
import { findCommentAbove, findCommentBeside } from './insert.js';

const TYPE_AFTER = /^["`\]]?\s+(?!as\b)(\w+(?: precision| varying)?(?:<.*>|\s?\((?:[^()]|\([^()]*\))*\))?(?:\[\])?)/i;
const TYPE_BEFORE = /((?:repeated\s+)?[\w.]+(?:<.*>)?)\s+$/;

/** The declared type of the field `name` at a line (from 1). */
export function readDeclaredType(path: string, text: string, line: number, name: string): FieldType | undefined {
  const written = splitLines(text)[line - 1];
  const mention = written && findName(written.text, name).find(({ whole }) => whole);
  const language = findLanguage(path);
  if (!mention || language.name === 'csv') return undefined;
  if (language.name === 'markdown') {
    const [, cell = ''] = /^[`*\s]*\|([^|]*)/.exec(written.text.slice(mention.end)) ?? [];
    return readType(cell.replaceAll('`', ''));
  }
  const location = parseOutline(path, text)?.at(written.start + mention.start);
  const isNamed = (own = '') => sameName(unquote(own), name);
  const entry = location?.units.find(({ entry: each }) => isNamed(findNamePart(each)?.text))?.entry;
  if (entry) {
    const declared = entry.type && readWritten(entry.type.text, language.types);
    return (
      declared ??
      readDescribedType(entry) ??
      (entry.value?.kind === 'string' ? readWritten(entry.value.name ?? '') : undefined)
    );
  }
  if (location && location.token.kind !== 'string') return undefined;
  // In a schema language the type stands before the name, and in DDL after it.
  const found = /protobuf|thrift/.test(language.name)
    ? TYPE_BEFORE.exec(written.text.slice(0, mention.start).slice(-200))
    : TYPE_AFTER.exec(written.text.slice(mention.end, mention.end + 200));
  return found?.[1] ? readWritten(found[1]) : undefined;
}

/** The text of the member, entry or statement that starts at a line (from 1), with its comments and annotations. */
export function readUnitText(path: string, text: string, line: number): string {
  const written = splitLines(text)[line - 1];
  if (!written) return '';
  const first = written.start + Math.max(0, written.text.search(/[^\s,-]/));
  const units = parseOutline(path, text)?.at(first).units ?? [];
  const own = units.find(({ entry }) => entry.start >= written.start) ?? units.at(-1);
  // A line that only names a record, as `name: total` does, stands for the whole record.
  const container = units.findLast(({ entry }) => !entry.key && findNamePart(entry) === own?.entry.value);
  // With no parser, a unit runs on for as long as its lines leave a square bracket open.
  const runOn = /\[[^\]]*$/.test(written.text) ? written.end + text.slice(written.end).search(/(?<=\].*)$/m) : 0;
  const span: Span = (container ?? own)?.entry ?? { start: first, end: Math.max(written.end, runOn) };
  return text.slice((findCommentAbove(text, span) ?? span).start, (findCommentBeside(text, span) ?? span).end);
}
