import type { Role } from '../../contracts/site.js';
import { type Entry, type Location, type Outline, parseOutline, type Scope, type Span } from '../syntax/outline.js';
import type { Source } from '../syntax/sources.js';
import type { Container, Place } from './place.js';
import { readTextPlace } from './text-places.js';

const PROSE_KEY = /^(description|doc|comment|help|help_text|summary|title|\$comment)$/i;
const TABLE_KEY = /^_*(name|title|key|entity|topic|(\w+_)?table(_?name)?)_*$/i;
/** What these are given picks or orders rows, or is only looked at. */
const KEY_OR_CHECK =
  /^(drop_?duplicates|distinct|(group|order|sort|partition|cluster|bucket)(ed)?_?by|sort_values|repartition|pivot|filter|where|on|(primary|unique|partition|sort|merge)_?keys?|index|(Unique|PrimaryKey)Constraint|unique_together|assert\w*|expect|debug|warn(ing)?|print(ln)?)$/i;
const CONDITION = /^[\s}]*(else\s+)?(if|elif|while|switch|match|when|assert)\b(?!.*\)\s+\w[^&|]*$)/;
const MODIFIERS =
  /^(const|mut|dyn|impl|struct|final|Optional|Option|Result|Promise|List|list|Vec|Array|None|error|std|void|Unit|bool|boolean|int|str|string|String|any|Any|unknown|interface)$/;

const listTypes = (written = '') => (written.match(/\w+(?![\w.:])/g) ?? []).filter((word) => !MODIFIERS.test(word));
const readString = (entry?: Entry) => (entry?.value?.kind === 'string' ? entry.value.name : undefined);

/** The name of the field that an entry stands for: its key, or that of a record such as `Column("total", …)`. */
function nameEntry({ key, name, value }: Entry): string | undefined {
  if (key || !value?.scope) return name;
  if (value.scope.kind === 'function') return undefined;
  return value.scope.kind === 'record' ? name : readString(value.scope.entries[0]);
}

function readContainer(scope: Scope, isSelf: (name: string) => boolean): Container | undefined {
  const { kind, name, key, receiver, entries } = scope;
  if (kind === 'block' || kind === 'condition') return undefined;
  const tables = entries
    .slice(0, 50)
    .flatMap((entry) => (entry.key && TABLE_KEY.test(entry.name ?? '') && readString(entry)) || []);
  const first = kind === 'call' && !entries[0]?.key ? (entries[0]?.value?.name ?? '') : '';
  const isTable = kind === 'call' && /table|column/i.test(name ?? '') && readString(entries[0]) !== undefined;
  const types = [
    ...(kind === 'type' || (kind === 'call' && /^[A-Z]/.test(name ?? '')) ? [name] : []),
    ...listTypes(scope.type),
    ...(kind === 'function' ? [receiver] : []),
    ...(/^[A-Z][a-z]/.test(first) && entries[0]?.value?.kind === 'identifier' ? [first] : []),
  ];
  const stored = [
    ...tables,
    ...(isTable ? [first] : []),
    ...(/name\s*=\s*"(\w+)"/.exec(scope.head ?? '')?.slice(1) ?? []),
  ];
  const keep = (names: (string | undefined)[]) => names.filter((each): each is string => !!each && !isSelf(each));
  // `Field("total", …)` and `- name: total` are the field itself, and not what holds it.
  if ([...stored, kind === 'call' ? first : name].some((each) => each && isSelf(each)) && kind !== 'type') {
    return key && !isSelf(key) && kind === 'call' ? { kind: 'value', names: [key], types: [] } : undefined;
  }
  if (key && isSelf(key)) return undefined;
  const declares = kind === 'type' || (kind !== 'function' && keep(stored).length > 0);
  const names = keep(kind === 'type' ? [name, ...stored] : [...stored, name, key, ...types]);
  return { kind: declares ? 'type' : kind === 'function' ? kind : 'value', names, types: keep(types) };
}

/** A call lists fields if it takes them by keyword, or takes several things of one kind and is no record in a list. */
function findList({ scopes, units }: Location, isSelf: (name: string) => boolean): Scope | undefined {
  return scopes.findLast((scope, index) => {
    const { kind, entries, name, key } = scope;
    if (kind === 'block' || kind === 'condition') return index === 0;
    if (kind !== 'type' && [name, key].some((each) => each && isSelf(each))) return false;
    if (kind !== 'call') return true;
    const own = units.find((unit) => unit.scope === scope)?.entry;
    if (own?.key) return !TABLE_KEY.test(own.name ?? '');
    const rest = own?.value?.scope ? entries.slice(1) : entries;
    const isUniform = rest.length > 1 && rest.every(({ value }) => value?.kind === own?.value?.kind);
    return isUniform && !/^(list|call)$/.test(scopes[index - 1]?.kind ?? '');
  });
}

function listMembers(scope: Scope | undefined, outline: Outline, text: string): string[] {
  if (!scope) return [];
  const at = scope.start + Math.max(0, text.slice(scope.start, scope.end).trimEnd().length - 2);
  const body =
    scope.kind === 'function'
      ? outline.at(at).scopes.find((each) => each.kind === 'block' && each.start > scope.start)
      : undefined;
  return (body ?? scope).entries.flatMap((entry) => nameEntry(entry) ?? []);
}

function readUse({ token, scopes, units, unit }: Location, { text }: Source, word: Span, list?: Scope): Place['use'] {
  const isWhole = token.kind !== 'string' || /^\w{0,2}\W*[\w.-]+\W*$/.test(token.text);
  const isDocString =
    unit?.scope.kind !== 'list' && unit?.scope.kind !== 'call' && /^\w?("""|''')/.test(unit?.entry.text ?? '');
  if (token.kind === 'comment' || (!isWhole && (isDocString || PROSE_KEY.test(unit?.entry.key?.name ?? ''))))
    return 'prose';
  const before =
    text
      .slice(Math.max(0, word.start - 300), word.start)
      .split('\n')
      .at(-1) ?? '';
  if (/^\s*(import|#include|use|from \S+ import)\b/.test(before) && isWhole) return 'prose';
  if (!isWhole) return 'text';
  const isKey = unit?.part === 'key' || /^\W{0,2}\s*=[^=>]/.test(text.slice(word.end, word.end + 8));
  const statement = scopes.slice(scopes.findLastIndex(({ kind }) => !/^(call|list)$/.test(kind)) + 1);
  const isChecked = statement.some(({ name, key }) => [name, key].some((each) => KEY_OR_CHECK.test(each ?? '')));
  const isInRecord =
    scopes.at(-1)?.kind === 'record' ||
    (isChecked && scopes.at(-1)?.kind === 'list' && /^(assert|expect)/i.test(statement[0]?.name ?? ''));
  if (!isKey && !isInRecord && (isChecked || CONDITION.test(before))) return 'logic';
  if (isKey) return list?.kind === 'type' || unit?.scope.kind === 'function' ? 'member' : 'target';
  const isListed = list && list.kind !== 'function' && list.kind !== 'block' && unit?.entry.value?.kind !== 'access';
  const held = units.findLast(({ scope }) => scope === list);
  return (isListed && !held?.entry.key) || unit?.scope.kind === 'function' ? 'member' : 'read';
}

function readRole(use: Place['use'], outline: Outline, { unit, scopes, access }: Location, list?: Scope): Role {
  if (use === 'prose') return 'describes';
  if (use === 'logic') return 'reads';
  const isBlank =
    access && /^(self|this)$/.test(access.receiver) && /^(None|null)$/.test(unit?.entry.value?.text ?? '');
  if (/^(yaml|json)$/.test(outline.language) || list?.kind === 'type' || isBlank) return 'declares';
  if (use === 'member') return scopes.at(-1) === list ? 'carries' : 'declares';
  return use === 'target' ? 'fills' : 'carries';
}

/** Reads the word at a span. `isSelf` tells the names that stand for that word, which say nothing of its container. */
export function readPlace(source: Source, word: Span, isSelf: (name: string) => boolean): Place {
  const outline = source.path.endsWith('.ipynb') ? undefined : parseOutline(source.path, source.text);
  if (!outline) return readTextPlace(source, word, isSelf);
  const location = outline.at(word.start);
  const { access, unit } = location;
  const list = findList(location, isSelf);
  const isData = /^(yaml|json)$/.test(outline.language);
  // The keys of a named record, or at the top of a file, may as well be settings as fields.
  const isSetting = isData && location.unit?.part === 'key' && (list?.name !== undefined || !list?.key);
  const written = readUse(location, source, word, list);
  const use = isSetting && written === 'target' ? 'text' : written;
  const { key, value } = unit?.entry ?? {};
  const taken =
    value?.scope?.kind === 'call' && value.scope.entries.length === 1 ? value.scope.entries[0]?.value : value;
  const otherName =
    unit?.part === 'key' ? (taken?.kind === 'string' && taken === value ? undefined : taken?.name) : key?.name;
  const from = use === 'target' ? taken?.receiver?.text : undefined;
  return {
    isParsed: true,
    use,
    role: readRole(use, outline, location, list),
    containers: location.scopes.flatMap((scope) => readContainer(scope, isSelf) ?? []).reverse(),
    list: {
      start: list?.start ?? 0,
      end: list?.end ?? source.text.length,
      members: () => listMembers(list, outline, source.text),
    },
    receiver: access && {
      name: /\w+(?=\W*$)/.exec(access.receiver.slice(-200))?.[0] ?? '',
      type: listTypes(access.type).at(-1),
    },
    isValue: location.units.some(({ entry, part }) => part === 'value' && entry.key && isSelf(entry.name ?? '')),
    origin: listTypes(from ? outline.findType(from, word.start) : access?.type).at(-1),
    otherName:
      otherName && !isSelf(otherName) && !TABLE_KEY.test(otherName) && use !== 'member' ? otherName : undefined,
  };
}
