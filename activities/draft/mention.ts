import { spanAt } from '../syntax/scan.js';
import { draftUnit } from './copy.js';
import { draftColumn } from './csv.js';
import { textOf } from './edits.js';
import { embeddedAt, misfitIn } from './embedded.js';
import { unquoted } from './entries.js';
import { draftProse, fencedAt } from './markdown.js';
import { keepPositions } from './positions.js';
import { attempt, type Drafted, NotCopied, open, skipped, type Task, untouched } from './task.js';

function draftCode(task: Task, offset: number): Drafted {
  const { scan } = task;
  const span = spanAt(scan, offset);
  if (span?.kind === 'comment') throw skipped(`only mentions ${task.precedent} in a comment`);
  const inner = embeddedAt(task, offset);
  if (inner) {
    const drafted = draftMention(inner, offset);
    const misfit = drafted.edits.map((edit) => misfitIn(scan, edit)).find(Boolean);
    if (misfit) throw open(`${task.precedent} is in code ${misfit}: decide what the new field needs`);
    return drafted;
  }
  const content = span?.kind === 'string' ? unquoted(textOf(scan, span)) : '';
  if (/^[\w."]+(\s*[,;|\t]\s*[\w."]+)+,?\s*(\\n)?$/.test(content.trim())) {
    throw open(
      `${task.precedent} is in a list inside a string: add the new name, and its value wherever that list is used`,
    );
  }
  if (/\S\s+\S/.test(content)) throw skipped(`only mentions ${task.precedent} in text`);
  const { unit, added, ...drafted } = draftUnit(task, offset);
  if (scan.language.name !== 'sql' || !drafted.edits.length) return drafted;
  return { ...drafted, edits: [...drafted.edits, ...keepPositions(task, unit, added)] };
}

/** What the draft makes of the mention of the precedent at an offset. */
export function draftMention(task: Task, offset: number): Drafted {
  const drafted = attempt(() => {
    if (/\.[ct]sv$/.test(task.path)) return draftColumn(task);
    if (task.scan.language.name !== 'markdown') return draftCode(task, offset);
    const fenced = fencedAt(task, offset);
    return fenced ? draftCode(fenced, offset) : draftProse(task, offset);
  });
  return drafted instanceof NotCopied ? untouched(offset, drafted) : drafted;
}
