import { json } from '../syntax/languages/data.js';
import { generic } from '../syntax/languages/generic.js';
import type { Language } from '../syntax/languages/language.js';
import { python } from '../syntax/languages/python.js';
import { sql } from '../syntax/languages/sql.js';
import { type Range, type Scan, type Span, scan as scanText, spanAt } from '../syntax/scan.js';
import { type Edit, textOf } from './edits.js';
import type { Task } from './task.js';

const SQL =
  /\b(select\b[\s\S]*\bfrom|insert\s+(or\s+\w+\s+)?into|(create|alter)\s+(\w+\s+)*(table|view)|update\s+\S+\s+set)\b/i;
const OPENING = /^(?:\{[{%]-?|[|>].*|R"\w*\(|b?r#*"|"""|'''|["'`])/;
const CLOSING = /(?:-?[%}]\}|\)\w*"(?<=R"[\s\S]*)|"""|'''|"#*|['`])$/;

function contentOf(scan: Scan, span: Span): Range {
  const text = textOf(scan, span);
  const closing = /^[|>]/.test(text) ? '' : (CLOSING.exec(text)?.[0] ?? '');
  return { start: span.start + (OPENING.exec(text)?.[0].length ?? 0), end: span.end - closing.length };
}

/** A long statement is often written as several strings, side by side or joined by `+`. */
function runAround(scan: Scan, span: Span): Span[] {
  const strings = scan.spans.filter(({ kind }) => kind === 'string');
  const joined = (a: Span | undefined, b: Span | undefined) =>
    a && b && scan.language.name !== 'yaml' && /^[\s+\\]*[rf]?$/.test(scan.masked.slice(a.end, b.start));
  let [first, last] = [strings.indexOf(span), strings.indexOf(span)];
  while (joined(strings[first - 1], strings[first])) first--;
  while (joined(strings[last], strings[last + 1])) last++;
  return strings.slice(first, last + 1);
}

/** A task for part of a text, in another language. All else is blanked, so offsets stay as they are. */
export function within(task: Task, parts: Range[], language: Language): Task {
  const { text } = task.scan;
  const lineStart = text.lastIndexOf('\n', (parts[0]?.start ?? 0) - 1) + 1;
  let view = `${' '.repeat(Math.max(0, lineStart - 1))}${lineStart ? '\n' : ''}`;
  for (const part of parts) view = view.padEnd(part.start) + text.slice(part.start, part.end).replace(/\\[nt]/g, '  ');
  return { ...task, scan: scanText(task.path, view, language), embedded: true };
}

/** SQL that stands unquoted in a script, as in a here-document. */
function statementAt(task: Task, offset: number): Task | undefined {
  const { text } = task.scan;
  const from = text.lastIndexOf(';', offset) + 1;
  const start = from + text.slice(from, offset).search(/^[ \t]*(CREATE|INSERT|SELECT|ALTER) /m);
  const end = text.indexOf(';', offset) + 1;
  return start >= from && end && SQL.test(text.slice(start, end)) ? within(task, [{ start, end }], sql) : undefined;
}

/** The code that a string or a Jinja tag holds at an offset, if it holds code. */
export function embeddedAt(task: Task, offset: number): Task | undefined {
  const { scan } = task;
  const span = spanAt(scan, offset);
  if (!span) return scan.language.name === 'generic' ? statementAt(task, offset) : undefined;
  if (span.kind === 'comment') return undefined;
  const own = contentOf(scan, span);
  if (span.kind === 'jinja') return /[[{]/.test(textOf(scan, own)) ? within(task, [own], python) : undefined;
  const parts = runAround(scan, span).map((part) => contentOf(scan, part));
  const content = parts.map((part) => textOf(scan, part).replace(/\\[nt]/g, ' ')).join('');
  const isProse = /\b(description|doc|comment)["']?\s*[:=]\s*$/.test(
    scan.text.slice(Math.max(0, span.start - 30), span.start),
  );
  if (isProse) return undefined;
  if (SQL.test(content)) return within(task, parts, sql);
  if (/^\s*[[{]\s*["{[]/.test(content)) return within(task, [own], json);
  const isScript = scan.language.name === 'yaml' && /^\s*[\w.]+ *= /m.test(content) && content.includes('\n');
  return isScript ? within(task, [own], generic) : undefined;
}

/** Why an edit to the code in a string or a Jinja tag cannot stand there. */
export function misfitIn(scan: Scan, { start, text }: Edit): string | undefined {
  const span = spanAt(scan, start);
  const written = span ? textOf(scan, span) : '';
  if (span && text.includes('\n') && !written.includes('\n'))
    return 'inside a string that has no room for another line';
  if (span?.kind === 'jinja') return /^\s*(set|do|if|for)\s/.test(text) ? 'in a Jinja tag of its own' : undefined;
  const opening = /^("""|'''|["'`])/.exec(written)?.[0];
  const endsString = opening && text.replace(/\\./g, '').includes(opening);
  return endsString ? 'inside a string that a quote in the copy would end' : undefined;
}
