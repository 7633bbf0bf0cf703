// A descriptor says what a field is: `{ name: x, type: y }`, `x: { type: y }`, `Field("x", y)` or `x = Column(y)`.
import { type FieldType, itemType } from '../../contracts/field.js';
import type { Entry, Scope, Written } from '../syntax/outline.js';
import {
  BIGQUERY_SCHEMA,
  findTypeInName,
  fitsLoosely,
  guessTypeRow,
  JSON_SCHEMA,
  lookUpScalar,
  readWritten,
} from '../syntax/types.js';
import { detectLineBreak, type Edit, insertion, readLineStart, replacement, unquote } from './edits.js';
import { literal, NULL, writeDescription } from './literals.js';
import { countAlike, findMentions, rename } from './names.js';
import { FORMATTED, keepsType, retype, unknownType } from './retype.js';
import { type Addition, open, type Task } from './task.js';

const NAME_KEY = /^(name|id|key|field|column|(field|column|col|attribute)_?name)$/i;
const TYPE_KEY = /^((data|field|column|col|sql|bson|d)_?)?type_?$/i;
/** As `STRING`, `sa.String(20)` and `pa.string()` are. */
const TYPE_NAME = /^(\w+(\.|::))*([A-Z]\w*(\(.*\))?|\w+\(\))$/;
/** Keys that complete a type, and so stay only with it. */
const TYPE_DETAIL = /^(format|items|args|size|length|precision|scale|max_digits|decimal_places)$/;
export const DESCRIPTION_KEY = /^(description|desc|docs?|comment|help(_text)?|summary)$/i;
const NULLABILITY_KEY = /^(nullable|null|optional|allow_?null|required|not_?null)$/i;
const LABEL_KEY = /^(title|label|display_?name|verbose_name|friendly_name)$/i;
/** What holds for the precedent alone, however many of its neighbours have it too. */
const OWN_KEY =
  /^(\w*tests|constraints|checks|enum|const|pattern|(exclusive)?(min|max)_?(imum|length|items)?|[gl][te]|examples?|sample|aliases|unique|primary_?key|(db_)?index|foreign_?key|references|choices|validators|deprecated|meta|tags|policy_?tags|pii|server_default)$/i;

const listParts = (entry: Entry) =>
  (/call|record|list/.test(entry.value?.scope?.kind ?? '') && entry.value?.scope?.entries) || [];
const readKey = (part: Entry) => (part.key && part.name) || '';

/** Where a descriptor says its field's name. */
export function findNamePart(entry: Entry): Written | undefined {
  const parts = listParts(entry);
  const first = parts[0]?.key ? undefined : parts[0];
  const named = parts.find((part) => NAME_KEY.test(readKey(part))) ?? first;
  return entry.key ?? (named?.value?.kind === 'string' ? named.value : undefined);
}

const findTypeWord = (text: string) => text.match(/\w+/g)?.find((word) => lookUpScalar(word) ?? findTypeInName(word));

/** The key that gives the type, else the first argument that names one. */
function findTypePart(entry: Entry): Entry | undefined {
  const parts = listParts(entry);
  const namesType = ({ key, value, text }: Entry, index: number) =>
    !key &&
    (value?.kind === 'string' ? index > 0 && readWritten(unquote(text)) : TYPE_NAME.test(text) && findTypeWord(text));
  return parts.find((part) => TYPE_KEY.test(readKey(part))) ?? parts.find(namesType);
}

export function readDescribedType(entry: Entry): FieldType | undefined {
  const callee = entry.value?.scope?.kind === 'call' ? entry.value.scope.name?.replace('Char', 'String') : undefined;
  const written = findTypePart(entry)?.value?.text ?? (callee && !/^get/.test(callee) ? callee : '');
  const details = listParts(entry).filter((part) => TYPE_DETAIL.test(readKey(part)) || readKey(part) === 'mode');
  const all = [written, ...details.map(({ value }) => value?.text)].join(' ');
  const word = findTypeWord(all) ?? '';
  const formatted = /date-time|timestamp-m/.test(all) ? 'timestamp' : / ["']?date\b/.test(all) ? 'date' : undefined;
  const type = formatted ?? readWritten(unquote(written)) ?? lookUpScalar(word) ?? findTypeInName(word)?.type;
  const sized = type === 'int32' && /\b(size\W+|int)64/.test(all) ? 'int64' : type;
  return sized && !itemType(sized) && /\b(array|list|repeated)/i.test(all) ? `list<${sized}>` : sized;
}

export function isDescriptor(task: Task, entry: Entry): boolean {
  const scope = entry.value?.scope;
  const parts = listParts(entry);
  const readsValue = parts.some(
    ({ value }) => value && value.kind !== 'string' && findMentions(task, value).length > 0,
  );
  if (!scope || !findNamePart(entry) || (readsValue && !task.language.isData)) return false;
  const typePart = findTypePart(entry);
  if (scope.kind === 'record')
    return !entry.key || Boolean(typePart) || parts.some((part) => DESCRIPTION_KEY.test(readKey(part)));
  if (entry.key && scope.kind === 'list') return false;
  const isGivenVariable = parts.some(
    (part) =>
      !part.key && part !== typePart && /^[a-z_][\w.]*$/.test(part.text) && !/^(true|false|null)$/.test(part.text),
  );
  const isColumn =
    scope.kind === 'call' && /^([A-Z]\w*)?(Column|Field)$|^(mapped_column|field)$/.test(scope.name ?? '');
  return entry.key?.kind !== 'access' && !isGivenVariable && (isColumn || typePart !== undefined);
}

/** A neighbour of the right type is a better model than the precedent: it shows all that goes with that type. */
function chooseModel(task: Task, addition: Addition, entry: Entry, neighbours: Entry[]): Entry | undefined {
  const writtenType = (model: Entry) => findTypePart(model)?.value?.text ?? model.value?.scope?.name ?? '';
  const own = readDescribedType(entry);
  const isFormatted = own !== undefined && FORMATTED.test(writtenType(entry));
  const wanted = addition.type ?? own;
  if (!wanted || (!own && keepsType(task, addition))) return entry;
  if (!own && !findTypePart(entry) && !entry.key) return entry;
  const fits = (model: Entry, isLoose: boolean) => {
    const found = readDescribedType(model);
    const isSized = /\bsize\b|\d/.test(model.value?.text.replace(/(["']).*?\1/g, '') ?? '');
    const isNear = isLoose && found && !isSized && fitsLoosely(unquote(writtenType(model)), found, wanted);
    return (found === wanted || isNear) && !FORMATTED.test(writtenType(model));
  };
  if (!isFormatted && (keepsType(task, addition) || fits(entry, true))) return entry;
  const near = neighbours
    .filter((other) => findNamePart(other) && other.value?.scope?.kind === entry.value?.scope?.kind)
    .sort((a, b) => Math.abs(a.start - entry.start) - Math.abs(b.start - entry.start));
  return near.find((other) => fits(other, false)) ?? near.find((other) => fits(other, true));
}

/** With no neighbour to show it, a type can be written only where it is one word of a known vocabulary. */
function spellOwnType(task: Task, addition: Addition, entry: Entry, neighbours: Entry[]): string {
  const value = findTypePart(entry)?.value;
  if (value?.kind !== 'string' || !readWritten(unquote(value.text))) throw unknownType(addition);
  const nearby = [entry, ...neighbours].flatMap((other) => findTypePart(other)?.value?.name ?? []);
  const isJsonSchema = entry.key && nearby.every((word) => /^(string|integer|number|boolean|object|array)$/.test(word));
  if (isJsonSchema && /time|date|list/.test(addition.type ?? '')) throw unknownType(addition);
  const types = isJsonSchema ? JSON_SCHEMA : guessTypeRow(nearby);
  // Many vocabularies have `string`, and agree on little else.
  if (nearby.every((word) => /^[Ss]tring$/.test(word)) && !isJsonSchema) throw unknownType(addition);
  const hasMode = types === BIGQUERY_SCHEMA && listParts(entry).some((part) => readKey(part) === 'mode');
  const type = (hasMode && addition.type && itemType(addition.type)) || addition.type;
  return literal(task, retype(task, { ...addition, type }, unquote(value.text), nearby, types), value.text);
}

/** What the decisions say of a part. `undefined` drops it, and `false` leaves it to its neighbours. */
function decidePart(task: Task, addition: Addition, part: Entry, isAfterType: boolean): string | undefined | false {
  const key = readKey(part);
  const written = part.value?.text ?? '';
  const like = (value: unknown) => literal(task, value, written);
  const isFlag = /^(true|false)$/i.test(written);
  const isProse =
    !key && part.value?.kind === 'string' && (/\S\s+\S/.test(written) || (isAfterType && /[a-z]/.test(written)));
  if (isProse) return writeDescription(task, addition.description ?? '', written);
  if (DESCRIPTION_KEY.test(key)) return addition.description && writeDescription(task, addition.description, written);
  if (LABEL_KEY.test(key)) return like(addition.name.replace(/_/g, ' ').replace(/^./, (first) => first.toUpperCase()));
  if (NULLABILITY_KEY.test(key)) return isFlag ? like(addition.nullable !== /^(required|not)/i.test(key)) : undefined;
  if (!key && isFlag && isAfterType) return like(addition.nullable);
  if (/^default(_?value)?$/i.test(key) || (!key && NULL.test(written))) {
    if (addition.default !== undefined) return like(addition.default);
    return addition.nullable && NULL.test(written) ? written : undefined;
  }
  if (/^(mode)?$/.test(key) && /^\W?(nullable|required|repeated)\W?$/i.test(written)) {
    const isList = addition.type ? itemType(addition.type) : /repeated/i.test(written);
    const mode = isList ? 'REPEATED' : addition.nullable ? 'NULLABLE' : 'REQUIRED';
    return written.replace(/\w+/, (old) => (old === old.toLowerCase() ? mode.toLowerCase() : mode));
  }
  return OWN_KEY.test(key) ? undefined : false;
}

/** A part that no rule knows is kept if it spells the name, or if most neighbours have it too. */
function isShared(task: Task, part: Entry, neighbours: Entry[]): boolean {
  const spellsName = findMentions(task, part).length > 0 && /^["']?[\w$./-]+["']?$/.test(part.value?.text ?? '');
  if (spellsName || countAlike(task, part, neighbours) > neighbours.length / 2) return true;
  throw open(
    `\`${part.text.split(/\r?\n/)[0]?.slice(0, 40)}\` is particular to ${task.precedent}: choose the new field's`,
  );
}

/** Keys that the model does without, but that its neighbours show to be the way to say what was decided. */
function borrowKeys(
  task: Task,
  addition: Addition,
  scope: Scope,
  last: Entry | undefined,
  neighbours: Entry[],
): Edit[] {
  const others = neighbours.flatMap(listParts);
  const wanted = [...(addition.nullable ? [/^(nullable|null|optional|allow_?null)$/i] : []), DESCRIPTION_KEY];
  const prefix = readLineStart(task.text, last?.start ?? scope.end);
  const gap = /^[\s-]*$/.test(prefix) ? detectLineBreak(task.text, scope.start) + prefix.replaceAll('-', ' ') : ' ';
  const comma = task.language.name === 'yaml' && task.text[scope.start] !== '{' ? '' : ',';
  const added = wanted.flatMap((pattern) => {
    const has = (part: Entry) => pattern.test(readKey(part));
    const shown = scope.entries.some(has) ? undefined : others.find(has);
    const value = shown && decidePart(task, addition, shown, false);
    return shown?.value && value
      ? task.text.slice(shown.start, shown.value.start).replace(/\s*\n\s*/, ' ') + value
      : [];
  });
  return added.map((text, index) => insertion(last?.end ?? scope.end - 1, (last || index ? comma + gap : '') + text));
}

/** Edits that leave of a descriptor only what holds for the addition too. */
export function editDescriptor(
  task: Task,
  addition: Addition,
  model: Entry,
  neighbours: Entry[],
  newType?: string,
): Edit[] {
  const scope = model.value?.scope;
  const [parts, namePart, typePart] = [listParts(model), findNamePart(model), findTypePart(model)];
  const isTypeCall = !typePart && !model.type;
  const fates = parts.map((part, index) => {
    const key = readKey(part);
    if (part === typePart) return newType ?? true;
    if (part.value === namePart || (isTypeCall && key === 'max_length')) return true;
    if (TYPE_DETAIL.test(key))
      return newType || (key === 'format' && readDescribedType(model) === 'string') ? undefined : true;
    return decidePart(task, addition, part, typePart !== undefined && parts[index - 1] === typePart);
  });
  const kept = parts.filter((part, index) =>
    fates[index] === false ? isShared(task, part, neighbours) : fates[index],
  );
  const last = kept.at(-1);
  if (!scope || (!last && scope.kind === 'record')) throw open(`all that is said of ${task.precedent} here is its own`);
  const edits = parts.flatMap((part, index) => {
    const fate = fates[index];
    // Its key stays as it is, even if the precedent is called `name` or `description` too.
    const key = part.key ? [part.key] : [];
    if (kept.includes(part))
      return typeof fate === 'string' && part.value ? [...key, replacement(part.value, fate)] : key;
    const isLeading = part.start < (kept[0]?.start ?? 0);
    const start = isLeading ? part.start : (parts[index - 1]?.end ?? part.start);
    return replacement({ start, end: isLeading ? (parts[index + 1]?.start ?? part.end) : part.end }, '');
  });
  return [...edits, ...borrowKeys(task, addition, scope, last, neighbours)];
}

export function copyDescriptor(task: Task, addition: Addition, entry: Entry, neighbours: Entry[]): string {
  const model = chooseModel(task, addition, entry, neighbours);
  if (
    model?.value?.scope?.receiver?.endsWith(')') ||
    /(foreign_?key|relat|[a-z]To(One|Many))/i.test(entry.text.slice(0, 200))
  ) {
    throw open(`this declaration is particular to ${task.precedent}: write the new field's own`);
  }
  const [own, other] = [entry, model ?? entry].map(findNamePart);
  if (!model || model === entry || !own || !other) {
    const newType = model ? undefined : spellOwnType(task, addition, entry, neighbours);
    return rename(task, entry, addition, editDescriptor(task, addition, entry, neighbours, newType));
  }
  const following = { ...task, precedent: unquote(other.text), aliases: [] };
  const others = [entry, ...neighbours.filter((each) => each !== model)];
  const edits = [
    replacement(other, rename(task, own, addition)),
    ...editDescriptor(following, addition, model, others),
  ];
  return rename(following, model, addition, edits);
}
