import type { Entry, Location, Outline, Scope, Unit, Written } from '../syntax/outline.js';
import { sameName } from '../syntax/spellings.js';
import { holds } from '../syntax/trees/tree.js';
import { alignAsGofmt } from './align.js';
import { copyDeclaration } from './declarations.js';
import { copyDescriptor, DESCRIPTION_KEY, findNamePart, isDescriptor, readDescribedType } from './descriptors.js';
import { type Edit, findAll, insertion, replacement, slice, unquote } from './edits.js';
import { type Copy, copyComment, findNeighbours, insertAfter } from './insert.js';
import { checkColumns, isListedName, refuseKeys } from './lists.js';
import { writeMappedColumn } from './mapped.js';
import { findMentions, isPrecedent, namesPrecedent, rename } from './names.js';
import { retype, retypeWords, unknownType } from './retype.js';
import { type Addition, ALREADY_THERE, byPosition, copyEach, type Drafted, open, skipped, type Task } from './task.js';
import { findUses } from './uses.js';
import { copyPair, copyPassThrough, isPassThrough, refuseIfComputed } from './values.js';

/** A unit that may be copied, and how. */
interface Choice extends Pick<Drafted, 'kind'> {
  unit: Unit;
  copy(addition: Addition): string;
  /** The entry that the copy follows, if not the precedent's. */
  after?: Entry;
}

const MAPPED = /\b(mapped_column|Column)\(|\bMapped\[|\bmodels\.\w+Field\(|@(\w+\.)?Column\b|\bgorm:"/;
const ASSERTION = /^(assert\w*|expect|EXPECT_\w+|ASSERT_\w+|(self|assert|require)\.(assert|[A-Z])\w*)\b(?!\s*[:=])/;
const ACCESSOR_BODY = /^[^{]*\{\s*(return )?[\w.]+( = \w+)?;?\s*(return this;\s*)?\}$/;

const isMethod = ({ value }: Entry) => value?.scope?.kind === 'function';
const nameEntry = (entry: Entry) => unquote(findNamePart(entry)?.text ?? '') || entry.name;

/** Where members can be given by position, a new one goes last, but one with no default goes before those that have one. */
function findLastMember(task: Task, { entry, scope }: Unit): Entry | undefined {
  if (
    scope.kind !== 'type' ||
    !task.language.positional ||
    (task.language.positional === 'parameters' && !entry.isParameter)
  )
    return undefined;
  const isRequired =
    task.language.requiredFirst && !entry.value && task.additions.every((each) => each.default === undefined);
  const members = scope.entries.filter(
    (other) =>
      other.type &&
      other.key?.kind === 'identifier' &&
      !isMethod(other) &&
      !/\)[^=]*$|^static/.test(task.text.slice(other.key.end, other.value?.start ?? other.end)),
  );
  // In C++ the members after a label may be private.
  const label = task.text.slice(entry.end, scope.end).search(/\b(private|protected|public):/);
  return members.findLast(
    (other) =>
      other.isParameter === entry.isParameter &&
      !(isRequired && other.value) &&
      (label < 0 || other.start < entry.end + label),
  );
}

/** The unit is named after the precedent: it declares, describes or assigns it. */
function chooseNamed(task: Task, location: Location, unit: Unit): Choice {
  const { entry, scope } = unit;
  const neighbours = findNeighbours(unit);
  const kind = MAPPED.test(entry.text) ? 'mapped column' : 'declaration';
  if (scope.kind === 'function') throw byPosition(task);
  if (isMethod(entry)) {
    if (!ACCESSOR_BODY.test(entry.text) || entry.text.includes('@'))
      throw open(`this function is particular to ${task.precedent}: decide what the new field needs`);
    const types = scope.entries.flatMap(({ type }) => type ?? []);
    return { unit, kind: 'copy', copy: (addition) => copyAccessor(task, addition, unit, types) };
  }
  if (
    scope.kind === 'type' &&
    entry.type &&
    !(entry.value && namesPrecedent(task, entry.value) && !isDescriptor(task, entry))
  ) {
    return { unit, kind, after: findLastMember(task, unit), copy: (addition) => copyDeclaration(task, addition, unit) };
  }
  if (isDescriptor(task, entry)) {
    // A filter or an order has such entries too, but says no type.
    const isDescribed = entry.value?.scope?.entries.some(({ name = '' }) => DESCRIPTION_KEY.test(name));
    if (!entry.key && !isDescribed && !readDescribedType(entry)) checkColumns(task, location, unit);
    const isLoneArgument =
      !entry.key && scope.kind === 'call' && !neighbours.some((other) => isDescriptor(task, other));
    if (isLoneArgument) throw open(`${task.precedent} is declared in a call of its own: write one for the new field`);
    // A list of descriptors is a schema, which a file or a row may be read into by position.
    const isSchema = scope.kind === 'list' && /Struct|^(pa|pyarrow)\./.test(entry.text.slice(0, 40));
    const after = isSchema ? scope.entries.at(-1) : undefined;
    return { unit, kind, after, copy: (addition) => copyDescriptor(task, addition, entry, neighbours) };
  }
  if (entry.key) return { unit, kind: 'copy', copy: (addition) => copyPair(task, addition, unit) };
  throw byPosition(task);
}

function copyAccessor(task: Task, addition: Addition, { entry, scope }: Unit, types: Written[]): string {
  const field = scope.entries.find((other) => other.type && isPrecedent(task, other.name));
  if (!field?.type) throw open(`no field beside this function has the type of ${task.precedent}`);
  const old = field.type.text;
  const type = retype(
    task,
    addition,
    old,
    types.map(({ text }) => text),
  );
  const head = entry.text.indexOf('{');
  const written = slice(task.text, entry.start, entry.start + head);
  const edits = findAll(/[\w.:]+(<.*?>+)?(\[\])?/g, written).filter(({ text }) => text === old);
  if (type !== old && !edits.length) throw unknownType(addition);
  return rename(
    task,
    entry,
    addition,
    edits.map((edit) => replacement(edit, type)),
  );
}

/** The unit only holds the precedent: in a list, under a longer key, or in a statement that hands it over. */
function chooseUnnamed(task: Task, location: Location): Choice {
  for (const unit of location.units.toReversed()) {
    const { entry, scope } = unit;
    const { key, value = entry } = entry;
    const passOn = (addition: Addition) => copyPassThrough(task, addition, entry, value, findNeighbours(unit));
    if (
      (isListedName(unit) && isPassThrough(task, entry)) ||
      (task.language.isData && scope.kind === 'list' && isPrecedent(task, entry.name))
    ) {
      checkColumns(task, location, unit);
      const copy = (addition: Addition) => {
        refuseIfComputed(task, addition);
        return rename(task, entry, addition, retypeWords(task, entry, addition, findNeighbours(unit)));
      };
      return { unit, kind: 'columns', after: scope.entries.at(-1), copy };
    }
    if (key) {
      if (key.kind === 'string' && findMentions(task, key).length && !task.language.isData)
        return { unit, kind: 'copy', copy: passOn };
      if (key.kind === 'scope' || key.kind === 'other') throw byPosition(task);
      throw open(
        `${task.precedent} goes into \`${key.text.slice(0, 40)}\` here: decide whether the new field needs the like`,
      );
    }
    if (scope.kind === 'record' && value.text === entry.name) return { unit, kind: 'copy', copy: passOn };
    // `out.setTotal(in.getTotal())` and `row.put("total", order.total)` name it on both sides.
    if (scope.kind === 'block' && findMentions(task, entry).length > 1 && !/^return\b/.test(entry.text))
      return { unit, kind: 'copy', copy: passOn };
    if (/list|function/.test(scope.kind) || (scope.kind === 'call' && scope.entries.length > 2)) throw byPosition(task);
    if (scope.kind === 'block') break;
  }
  const isArgument = location.unit?.scope.kind === 'call' && location.unit.scope.entries.length > 1;
  throw isArgument
    ? byPosition(task)
    : open(`the way ${task.precedent} is used here cannot be copied: see what the new field needs`);
}

/** Skips text and logic that the parser shows to need nothing, and refuses what a condition on the precedent guards. */
function refuseLogic(task: Task, { token, scopes, units, unit, access }: Location): void {
  const { precedent } = task;
  if (token.kind === 'comment') throw skipped(`only mentions ${precedent} in a comment`);
  if (
    token.kind === 'string' &&
    /[\s,;|]/.test(token.text) &&
    !token.text.startsWith('`json:') &&
    unit?.scope.kind !== 'type'
  ) {
    const isDocstring = unit?.scope.kind === 'block' && unit.entry.text === token.text;
    if (isDocstring || DESCRIPTION_KEY.test((unit?.entry.key && unit.entry.name) || ''))
      throw skipped(`only mentions ${precedent} in a description`);
    throw open(`${precedent} is inside a string: see whether the new field belongs there too`, 'row');
  }
  const statement = units.findLast(({ scope }) => scope.kind === 'block')?.entry;
  const isOneValue =
    (access || task.text[token.start - 1] === '.') &&
    !scopes.some(({ kind, start }) => /list|record/.test(kind) && start > (statement?.start ?? 0));
  if (isOneValue && ASSERTION.test(statement?.text ?? '')) throw skipped(`only checks ${precedent} in an assertion`);
  const isAccessor = scopes.some(({ kind, name }) => kind === 'function' && isPrecedent(task, name));
  if (!isAccessor && /^return [\w.]+;?$/.test(statement?.text ?? '')) throw skipped(`only returns ${precedent}`);
  const inner = scopes.slice(scopes.findLastIndex(({ kind }) => kind === 'function') + 1);
  for (const condition of inner.filter(({ kind }) => kind === 'condition')) {
    const written = slice(task.text, condition.start, condition.end);
    const test = /^(if|while)\b.*/.exec(written.text)?.[0] ?? '';
    const mentions = findMentions(task, written);
    const isOnlyTested =
      mentions.length === 1 && token.end <= condition.start + test.length && inner.at(-1) === condition;
    if (isOnlyTested && !/;|\breturn\b|\bnull|\bNone\b|\bnil\b/.test(test))
      throw skipped(`only tests ${precedent} in a condition`);
    const isTested = !test || (mentions[0] !== undefined && mentions[0].start < condition.start + test.length);
    if (isTested || (unit?.scope.entries.length ?? 0) < 2)
      throw open(`${precedent} is handled under a condition here: decide what holds for the new field`);
  }
}

/** One call of `builder().id(a.id).total(a.total)`, which is no entry of any scope. */
function draftLink(task: Task, outline: Outline, call: Scope): Drafted | undefined {
  const { receiver = '', name, entries } = call;
  if (!receiver.endsWith(')') || entries.length !== 1 || !isPrecedent(task, name)) return undefined;
  if (!namesPrecedent(task, entries[0]))
    throw open(`${task.precedent} is given something of another name here: choose the new field's`);
  const gap = /^\s*/.exec(task.text.slice(call.start + receiver.length, call.end))?.[0] ?? '';
  const link = slice(task.text, call.start + receiver.length + gap.length, call.end);
  const chain = outline.at(link.start).units.findLast(({ scope }) => scope.kind === 'block')?.entry.text ?? '';
  const copied: Addition[] = [];
  const { copies, ...result } = copyEach(task, (addition) => {
    const text = copyPassThrough(task, addition, link, link, []);
    if (chain.includes(text)) throw skipped(ALREADY_THERE);
    copied.push(addition);
    return insertion(link.end, gap + text);
  });
  return { ...result, at: link.start, kind: 'copy', edits: copies, uses: findUses(task, outline, link, copied) };
}

/** Copies the unit that holds the mention at an offset, once for each addition. */
export function draftField(task: Task, outline: Outline, mention: Written): Drafted {
  const location = outline.at(mention.start);
  refuseLogic(task, location);
  refuseKeys(task, location);
  const called = task.text[mention.end] === '(' ? outline.at(mention.end + 1).scopes : location.scopes;
  const call = called.findLast(({ kind, name }) => kind === 'call' && isPrecedent(task, name));
  const link = call && draftLink(task, outline, call);
  if (link) return link;
  const named = location.units.find(({ entry, scope }) => {
    const isNamed = entry.key || isMethod(entry) || (scope.kind !== 'block' && isDescriptor(task, entry));
    return (
      isNamed &&
      entry.value?.scope?.kind !== 'type' &&
      isPrecedent(task, isMethod(entry) ? entry.name : (entry.key?.name ?? nameEntry(entry)))
    );
  });
  const {
    unit,
    kind,
    copy,
    after = unit.entry,
  } = named ? chooseNamed(task, location, named) : chooseUnnamed(task, location);
  const { entry, scope } = unit;
  if (outline.errors().some(({ offset }) => holds(entry, offset))) throw open('the parser cannot read this place');
  if (
    task.language.name === 'yaml' &&
    /(^|\s)&\w/.test(task.text.slice(scope.entries[scope.entries.indexOf(entry) - 1]?.end ?? scope.start, entry.end))
  ) {
    throw open(`${task.precedent} has an anchor here: add the new field wherever that is used`);
  }
  const own = findMentions(task, findNamePart(entry) ?? entry)[0];
  const isModel = kind === 'mapped column' && task.language.name === 'python';
  const imports: Edit[] = [];
  const copied: Addition[] = [];
  const { copies, ...result } = copyEach(task, (addition): Copy => {
    const name = own
      ? rename(
          task,
          own.isQuoted ? slice(task.text, own.identifier.start - 1, own.identifier.end + 1) : own.identifier,
          addition,
        )
      : addition.name;
    const isThere = (other: Entry) =>
      (entry.key ? other.key?.receiver?.text === entry.key.receiver?.text : isMethod(other) === isMethod(entry)) &&
      (scope.kind === 'block' && !entry.key
        ? other.text.includes(unquote(name))
        : sameName(other.key?.name ?? nameEntry(other) ?? '', name));
    if (scope.entries.some(isThere)) throw skipped(ALREADY_THERE);
    const made = {
      text: isModel ? writeMappedColumn(task, addition, entry, () => copy(addition), imports) : copy(addition),
      ...(scope.kind === 'type' && entry.key && copyComment(task.text, entry, addition.description)),
    };
    copied.push(addition);
    return made;
  });
  const edits = [
    ...new Map(imports.map((edit) => [edit.text, edit])).values(),
    ...insertAfter(task, scope, after, copies),
  ];
  const isPattern =
    scope.kind === 'record' &&
    /^[\s:]*[=A-Z]/.test(task.text.slice(scope.end, scope.end + 4)) &&
    task.language.destructures;
  const isVariable =
    (entry.key?.kind === 'identifier' && scope.kind !== 'record' && scope.kind !== 'call') || isPattern;
  const isLocal = location.scopes.some((each) => each.kind === 'function' && each.start < scope.start);
  const needsArgument =
    scope.kind === 'type' &&
    kind === 'declaration' &&
    task.language.positional &&
    copies.some(({ text }) => !text.includes('='));
  return {
    ...result,
    at: entry.start,
    kind,
    edits: task.language.alignsMembers ? alignAsGofmt(task.text, scope, edits) : edits,
    uses: kind === 'copy' && !task.language.isData ? findUses(task, outline, entry, copied, isPattern) : [],
    declares: isVariable && own ? { name: own.identifier.text, isLocal: isLocal && scope.kind !== 'type' } : undefined,
    widens: needsArgument ? scope.name : undefined,
  };
}
