import { type FieldType, itemType } from '../../contracts/field.js';
import { isData, openerAt, type Range, type Scan } from '../syntax/scan.js';
import { fitsLoosely } from '../syntax/types.js';
import { codeOf, type Edit, edited, encode, insertion, lineBreakAt, prefixOf, replacement, textOf } from './edits.js';
import { type Entry, entryKey, entryOf, isString, partsOf, unquoted } from './entries.js';
import { othersOf, type Unit } from './levels.js';
import { descriptionLiteral, literal, NULL } from './literals.js';
import { isOwnName, mentionsIn, peersAlike, renames } from './names.js';
import { FORMAT_KEY, recordType, TYPE_KEY, typePartOf, typeText, type WrittenType } from './record-types.js';
import { retypeWords } from './retype.js';
import { type Addition, open, type Task } from './task.js';

export const NAME_KEY = /^(name|id|key|field|column|(field|column|col|attribute)_?name)$/i;
const DESCRIPTION_KEY = /^(description|desc|docs?|comment|help(_text)?|summary)$/i;
const NULLABILITY_KEY = /^(nullable|null|optional|allow_?null|required|not_?null)$/i;
const LABEL_KEY = /^(title|label|display_?name|verbose_name|friendly_name)$/i;

/** What holds for the precedent alone, however many of its neighbours have it too. */
const OWN_KEY =
  /^(\w*tests|constraints|checks|enum|const|pattern|(exclusive)?(min|max)(imum|length|items)?|[gl][te]|examples?|sample|aliases|unique|primary_?key|(db_)?index|foreign_?key|references|choices|validators|deprecated|meta|tags|policy_?tags|pii|server_default)$/i;

/** The name in `{ name: x }`, `x: { ... }` or `Column("x", ...)`. */
export function recordName(scan: Scan, record: Range): Range | undefined {
  const parts = partsOf(scan, record);
  const named = parts.find(
    (part) => NAME_KEY.test(entryKey(scan, part)) && /^["']?[\w.-]+["']?$/.test(textOf(scan, part.value)),
  );
  return entryOf(scan, record).target ?? named?.value ?? parts.find((part) => !part.target && isString(scan, part));
}

/** A sentence, or the last argument of a call that has a name and a type, unless its neighbours have that very word. */
function isProse(task: Task, unit: Unit, part: Entry): boolean {
  const { scan } = task;
  const isName = !/\s/.test(textOf(scan, part)) && mentionsIn(task, part).some(({ end }) => end === part.end - 1);
  if (!isString(scan, part) || isName) return false;
  const isLast =
    partsOf(scan, unit).findIndex(({ start }) => start === part.start) === 2 && typePartOf(scan, unit) !== undefined;
  return /\S\s+\S/.test(textOf(scan, part)) || (isLast && !peersAlike(task, unit, part));
}

function description(task: Task, addition: Addition, unit: Unit, { value }: Entry): string | undefined {
  const written = textOf(task.scan, value);
  const reference = /\bdoc\(\s*\\?["'](\w+)/;
  if (reference.test(written)) {
    const renamed = edited(task.scan.text, renames(task, value, addition, unit), value);
    if (task.docBlocks.has(reference.exec(renamed)?.[1] ?? '')) return renamed;
  }
  if (!addition.description || task.embedded) return undefined;
  return descriptionLiteral(task, addition.description, written);
}

/** What the decisions say of a key. `undefined` drops it, and `false` leaves it to the general rules. */
function decided(task: Task, addition: Addition, unit: Unit, part: Entry): string | undefined | false {
  const key = entryKey(task.scan, part);
  const written = textOf(task.scan, part.value);
  const like = (value: unknown) => literal(task, value, written);
  if (DESCRIPTION_KEY.test(key)) return description(task, addition, unit, part);
  if (LABEL_KEY.test(key)) return like(addition.name.replace(/_/g, ' ').replace(/^./, (first) => first.toUpperCase()));
  if (NULLABILITY_KEY.test(key)) {
    return /^(true|false)$/i.test(written) ? like(addition.nullable !== /^(required|not)/i.test(key)) : undefined;
  }
  if (/^default(_?value)?$/i.test(key)) {
    if (addition.default !== undefined) return like(addition.default);
    const staysNull = NULL.test(written) || task.scan.language.name === 'avro';
    return addition.nullable && staysNull ? like(null) : undefined;
  }
  if (key === 'mode' && /nullable|required|repeated/i.test(written)) {
    const isList = addition.type ? itemType(addition.type) : /repeated/i.test(written);
    const mode = isList ? 'REPEATED' : addition.nullable ? 'NULLABLE' : 'REQUIRED';
    return written.replace(/\w+/, (old) => (old === old.toLowerCase() ? mode.toLowerCase() : mode));
  }
  return OWN_KEY.test(key) ? undefined : false;
}

/** An argument or a key that no rule knows is kept if it spells the name or the neighbours have it too. */
function isShared(task: Task, unit: Unit, part: Entry): boolean {
  const { scan } = task;
  const spellsName = mentionsIn(task, part.value).some(
    (mention) => isOwnName(scan, mention) || isString(scan, part.value),
  );
  const enough = mentionsIn(task, part).length ? Math.max(2, unit.peers.length / 2) : 1;
  if (spellsName || NULL.test(textOf(scan, part)) || peersAlike(task, unit, part) >= enough) return true;
  const key = entryKey(scan, part);
  const others = othersOf(unit);
  const isOnAll =
    others.length > 0 && others.every((peer) => partsOf(scan, peer).some((own) => entryKey(scan, own) === key));
  if (!key || (isOnAll && !partsOf(scan, part).length)) {
    throw open(
      `\`${encode(textOf(scan, part)).toString().slice(0, 40)}\` is particular to ${task.precedent}: choose the new field's`,
    );
  }
  return false;
}

function removals(parts: Entry[], kept: Entry[]): Edit[] {
  return parts.flatMap((part, index) => {
    if (kept.includes(part)) return [];
    const isLeading = kept[0] !== undefined && part.start < kept[0].start;
    const start = isLeading ? part.start : (parts[index - 1]?.end ?? part.start);
    return replacement({ start, end: isLeading ? (parts[index + 1]?.start ?? part.end) : part.end }, '');
  });
}

/** Adds a key after `last`, laid out as that is, and quoted as the keys around it are. */
function added(scan: Scan, unit: Unit, last: Entry, key: string, value: string): Edit[] {
  const model = last.target ? last : unit.peers.flatMap((peer) => partsOf(scan, peer)).find(({ target }) => target);
  if (!model) return [];
  const prefix = prefixOf(scan, last.start);
  const gap = /^[\s-]*$/.test(prefix) ? lineBreakAt(scan, last.start) + prefix.replace(/-/g, ' ') : ' ';
  const comma = (openerAt(scan, last.start) ?? -1) >= unit.start ? ',' : '';
  const head = scan.text
    .slice(model.start, model.value.start)
    .replace(/[\w$]+/, key)
    .replace(/\s*\n\s*/, ' ');
  return [insertion(last.end, comma + gap + head + value)];
}

/** A neighbour of the right type is a better model than the precedent: it shows all that goes with that type. */
function modelFor(task: Task, addition: Addition, unit: Unit): Unit {
  const { scan } = task;
  const wanted = addition.type;
  const fits = (record: Range, isLoose: boolean) => {
    const found = recordType(scan, record);
    const word = unquoted(textOf(scan, typePartOf(scan, record)?.value ?? record));
    return found && (found === wanted || (isLoose && fitsLoosely(word, found, wanted as FieldType)));
  };
  if (!wanted || !typePartOf(scan, unit)?.target || fits(unit, true)) return unit;
  const near = unit.peers.toSorted((a, b) => Math.abs(a.start - unit.start) - Math.abs(b.start - unit.start));
  const named = near.filter((peer) => recordName(scan, peer));
  return { ...unit, ...(named.find((peer) => fits(peer, false)) ?? named.find((peer) => fits(peer, true))) };
}

/** Keys that the precedent does without, but that its neighbours show to be the way to say what was decided. */
function borrowedKeys(task: Task, addition: Addition, unit: Unit): [string, string][] {
  const { scan } = task;
  const theirs = unit.peers.slice(0, 200).flatMap((peer) => partsOf(scan, peer));
  return theirs.flatMap((part): [string, string][] => {
    const key = entryKey(scan, part);
    const isDescription = DESCRIPTION_KEY.test(key);
    const value = isDescription || NULLABILITY_KEY.test(key) ? decided(task, addition, unit, part) : undefined;
    return value && (isDescription || value === textOf(scan, part.value)) ? [[key, value]] : [];
  });
}

/** What a part's value becomes: new text, nothing if the part goes, or `true` if it stays. */
function fateOf(
  task: Task,
  addition: Addition,
  unit: Unit,
  part: Entry,
  type?: WrittenType,
): string | true | undefined {
  const { scan } = task;
  const key = entryKey(scan, part);
  const code = codeOf(scan, part);
  if (part.value.start === recordName(scan, unit)?.start || /^&\S+$/.test(code)) return true;
  if (FORMAT_KEY.test(key) || TYPE_KEY.test(key)) {
    return type?.isNew || (key === 'format' && addition.type === 'string') ? undefined : true;
  }
  if (!key && isProse(task, unit, part)) return description(task, addition, unit, part) ?? '""';
  // Spark's schemas give nullability by position.
  if (/^(true|false)$/i.test(code) && /^StructField\b/.test(codeOf(scan, unit)))
    return literal(task, addition.nullable);
  const value = decided(task, addition, unit, part);
  return value === false ? isShared(task, unit, part) || undefined : value;
}

/** Copies an object, a call or a tuple that describes the precedent: a schema's property, a registry's entry. */
export function copyRecord(given: Task, addition: Addition, precedent: Unit): string {
  const { scan } = given;
  const unit = modelFor(given, addition, precedent);
  const modelName = unquoted(textOf(scan, recordName(scan, unit) ?? unit));
  const task = unit.start === precedent.start ? given : { ...given, precedent: modelName, aliases: [] };
  const { value: body } = entryOf(scan, unit);
  const parts = partsOf(scan, unit);
  const typePart = typePartOf(scan, unit);
  const type = typePart && typeText(task, addition, unit, typePart);
  const fates = parts.map((part) =>
    part.start === typePart?.start ? type?.text : fateOf(task, addition, unit, part, type),
  );
  const kept = parts.filter((_, index) => fates[index] !== undefined);
  const last = kept.at(-1);
  if (!last && (isData(scan) || codeOf(scan, body).startsWith('{')))
    throw open(`all that is said of ${task.precedent} here is its own`);
  const rewritten = parts.flatMap(({ value }, index) => {
    const fate = fates[index];
    if (typeof fate !== 'string') return fate ? renames(task, value, addition, unit) : [];
    return replacement(value, value.start === value.end ? ` ${fate}` : fate);
  });
  if (type?.key && typePart?.target) {
    rewritten.push(replacement(typePart.target, textOf(scan, typePart.target).replace(/[\w$]+/, type.key)));
  }
  const missing = new Map([...borrowedKeys(task, addition, unit), ...Object.entries(type?.extra ?? {})]);
  for (const part of kept) missing.delete(entryKey(scan, part));
  const opening = { start: unit.start, end: parts[0]?.start ?? unit.end };
  return edited(
    scan.text,
    [
      ...rewritten,
      ...(last ? [...missing].flatMap(([key, value]) => added(scan, unit, last, key, value)) : []),
      ...removals(parts, kept),
      ...(typePart ? [] : retypeWords(task, { start: body.start, end: opening.end }, addition)),
      ...renames(task, opening, addition, unit),
    ],
    unit,
  );
}
