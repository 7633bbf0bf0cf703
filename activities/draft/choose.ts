import { holds, isData, type Range, type Scan, spanAt } from '../syntax/scan.js';
import { declarationOf } from './declarations.js';
import { codeOf, rangesOf, textOf } from './edits.js';
import { entryKey, entryOf, isString, partsOf } from './entries.js';
import { levelsAt, outerCode, splitAt, type Unit } from './levels.js';
import { mentionsIn, namesPrecedent } from './names.js';
import { NAME_KEY } from './records.js';
import { chooseInSql } from './sql-lists.js';
import { onlyUsed, open, skipped, type Task } from './task.js';

export const CONTROL =
  /^(if|else|elif|unless|while|for|switch|match|case|when|try|assert\w*|expect|raise|throw|import|from|use|EXPECT_\w+|ASSERT_\w+|(self|assert|require|t)\.(assert|[A-Z])\w*)\b(?!\s*[:=])/;

const DEFINES_TYPE = /\b(class|struct|message|interface|enum|impl|namespace|mod|type)\s/;

/** Lists whose members are picked for what they are, which says nothing of a new field. */
const SELECTIONS =
  /(unique|primary|partition|cluster|sort|order(ing|_?by|_?key)|index|dedup|exclude|ignore|combination_of|group_?by|\b(by|on|subset)\b)[a-z_]*["']?\s*[:=(]?\s*(fields\W*)?$|\b(not )?in\s*$/i;

const calleeOf = (scan: Scan, range: Range) => /^[^([{]*[([{]/.exec(codeOf(scan, range))?.[0].replace(/\s|"/g, '');

/** Whether a bracket's items are the parts of one thing, such as a call's arguments, rather than a list of fields. */
function isPartOfOuter(task: Task, unit: Unit, outer: Unit | undefined, offset: number): boolean {
  const { scan } = task;
  const entry = entryOf(scan, unit);
  if (entry.target) {
    if (holds(entry.target, offset) || namesPrecedent(task, entry.target)) return false;
    return isString(scan, entry.value) || NAME_KEY.test(entryKey(scan, entry)) || scan.language.name === 'yaml';
  }
  if (unit.opener === undefined || !outer) return /^&/.test(codeOf(scan, unit));
  const bracket = scan.masked[unit.opener];
  const follows = /[\w)\]"]\??\.?$/.test(scan.masked.slice(Math.max(0, unit.opener - 3), unit.opener));
  if (bracket === '[') return follows;
  if (partsOf(scan, unit).length > 1 && unit.peers.length > 1) return false;
  if (unit.peers.length === 1) return bracket === '(' || !/^\w+$/.test(codeOf(scan, unit));
  const isRow =
    outer.joint === ',' && outer.peers.filter((peer) => calleeOf(scan, peer) === calleeOf(scan, outer)).length > 1;
  if (isRow && !entryOf(scan, outer).target) return true;
  const isNames = unit.peers.every((peer) => isString(scan, peer) && !/\s/.test(textOf(scan, peer)));
  if (bracket === '(') return !(isNames && (unit.peers.length > 2 || !follows)) && !/\bselect$/.test(unit.lead);
  return false;
}

/** One member of `type Event = A | B`. */
function unionMember(scan: Scan, unit: Unit, offset: number): Unit {
  const { value } = entryOf(scan, unit);
  if (!/^[\w"\s.|]+$/.test(codeOf(scan, value)) || !/\btype\b|:/.test(codeOf(scan, unit))) return unit;
  const peers = splitAt(scan, value, '|');
  const member = peers.length > 1 && peers.find((peer) => holds(peer, offset));
  return member ? { ...unit, ...member, peers, joint: '|' } : unit;
}

/** What a block says of itself before its body. A function's parameters are no part of that. */
export function headOf(scan: Scan, unit: Range): Range {
  const code = outerCode(scan, unit);
  const body = code.endsWith('}') ? (scan.partner.get(unit.end - 1) ?? 0) - unit.start : code.search(/:\s*\n/);
  const length = CONTROL.test(code) ? body : Math.min(body, codeOf(scan, unit).search(/(?<=\w)\(|$/));
  return { start: unit.start, end: unit.start + Math.max(0, length) };
}

/** A guard, an accessor or a key that names the precedent makes one unit with all that it holds. */
function isNamedHolder(task: Task, unit: Unit): boolean {
  const { scan } = task;
  const { target } = entryOf(scan, unit);
  if (target && (unit.joint === ',' || scan.language.name === 'yaml')) return namesPrecedent(task, target);
  const head = headOf(scan, unit);
  return (
    unit.joint === 'line' &&
    scan.language.name !== 'yaml' &&
    !DEFINES_TYPE.test(codeOf(scan, head)) &&
    namesPrecedent(task, head)
  );
}

/** One call of `builder().a(x).b(y)`, where that call alone names the precedent. */
function linkOf(task: Task, unit: Unit): Unit | undefined {
  const links = rangesOf(/(?<=\)\s*)\.\w+\0*\)/g, outerCode(task.scan, unit), unit.start);
  const [link, ...others] = links.filter((each) => namesPrecedent(task, each));
  const isAlone = link && !others.length && !namesPrecedent(task, { start: unit.start, end: link.start });
  return isAlone && links.length > 1 && mentionsIn(task, link).length > 1
    ? { ...unit, ...link, peers: links, joint: 'link' }
    : undefined;
}

const isTableOfNames = (scan: Scan, { peers }: Unit) =>
  peers.length > 1 &&
  peers.every(
    (peer) => /^"+\s*(:|=>)\s*"+$/.test(codeOf(scan, peer)) && !NAME_KEY.test(entryKey(scan, entryOf(scan, peer))),
  );

/** What introduces a list, with its strings, since a key may be one. */
const leadText = (scan: Scan, { opener, joint, lead }: Unit) =>
  opener === undefined || joint === 'line' ? lead : scan.text.slice(Math.max(0, opener - 60), opener);

function chooseInCode(task: Task, levels: Unit[], offset: number): Unit {
  const { scan } = task;
  const isYaml = scan.language.name === 'yaml';
  const isField = task.adding === 'field';
  const statement = levels.find(({ joint }) => joint === 'line');
  if (statement && !isYaml && /^(import|from|use)\s/.test(codeOf(scan, statement))) throw onlyUsed(task);
  const holder = levels.findLast((unit) => isNamedHolder(task, unit));
  if (holder) return holder;
  for (const [index, unit] of levels.entries()) {
    const link = isField && !isData(scan) ? linkOf(task, unit) : undefined;
    if (link) return link;
    if (unit === statement && !isYaml) return isField ? unit : unionMember(scan, unit, offset);
    if (declarationOf(scan, unit, unit.lead)) return unit;
    const key = entryKey(scan, entryOf(scan, unit));
    const isYamlItem = isYaml && unit.lead === '-' && !key;
    if (!isYamlItem && !isPartOfOuter(task, unit, levels[index + 1], offset)) {
      if (isField && !key && SELECTIONS.test(leadText(scan, unit))) throw onlyUsed(task);
      return unit;
    }
    if (!isField || !key || NAME_KEY.test(key)) continue;
    if (isData(scan)) return referenceIn(task, levels.slice(index));
    if (isTableOfNames(scan, unit))
      throw open(`${task.precedent} is mapped from \`${key}\` here: say what the new field is mapped from`);
  }
  throw open(`no unit that holds ${task.precedent} could be told apart here`);
}

/** In a data file, the precedent as the value of some other key belongs to its own record, or is only referred to. */
function referenceIn(task: Task, levels: Unit[]): Unit {
  const { scan } = task;
  const own = levels.find((unit) =>
    partsOf(scan, unit).some((part) => NAME_KEY.test(entryKey(scan, part)) && namesPrecedent(task, part.value)),
  );
  if (own) return own;
  const [entry] = levels;
  const key = entry ? entryKey(scan, entryOf(scan, entry)) : '';
  if (/^(from|to|source|target|dest|src|input|output|path|sql|expr)/i.test(key)) {
    throw open(`${task.precedent} is mapped by \`${key}\` here: decide whether the new field is too`);
  }
  throw skipped(`only refers to ${task.precedent}, which needs nothing for a new field`);
}

/** The unit to copy for a mention of the precedent. */
export function chooseUnit(task: Task, offset: number): Unit {
  const levels = levelsAt(task.scan, spanAt(task.scan, offset)?.start ?? offset);
  return task.scan.language.name === 'sql' ? chooseInSql(task, levels) : chooseInCode(task, levels, offset);
}
