import type { Role, Search } from '../../contracts/site.js';
import { holds, isData, spanAt } from '../syntax/scan.js';
import type { Select } from '../syntax/selects.js';
import { findName } from '../syntax/spellings.js';
import { nameKey } from './entity.js';
import { memberOf } from './members.js';
import { identifierOf, keysOf, type Mention } from './mentions.js';
import { FIELD_LIST, lineOf, membersOf, type Place } from './places.js';
import { isInSentence } from './prose.js';

/** What a line does with a name. */
export interface Use {
  role: Role;
  /** As it goes on from the name in a sentence: "is declared here". */
  does: string;
  /** A new name that follows this one needs the like of this line. */
  needed: boolean;
}

const USES = {
  declares: { role: 'declares', does: 'is declared here', needed: true },
  fills: { role: 'fills', does: 'gets its value here', needed: true },
  carries: { role: 'carries', does: 'is passed on here', needed: true },
  describes: { role: 'describes', does: 'is described here', needed: true },
  reads: { role: 'reads', does: 'is used in logic here', needed: false },
  grouped: { role: 'carries', does: 'is in this GROUP BY', needed: true },
  routed: { role: 'carries', does: 'is registered or routed here', needed: true },
  comment: { role: 'describes', does: 'is in a comment', needed: false },
  prose: { role: 'describes', does: 'is mentioned in passing', needed: false },
  constraint: { role: 'reads', does: 'is in a key or a constraint', needed: false },
} satisfies Record<string, Use>;

export const SEED_COLUMN: Use = { role: 'declares', does: 'is a column of this seed', needed: true };

const CONDITION = /^\s*(?:\}\s*)?(?:if|elif|else if|while|assert\w*|when|switch|expect)\b|[=!]==?\s|&&|\|\|/;
const CONSTRAINT_KEY =
  /^(required|.*keys?|(order|sort|partition|cluster)(ing|ed)?(_?by)?|index(es)?|unique.*|tests|data_tests|combination_of_columns)$/i;
const DBT_PROPERTIES = /^(models|sources|seeds|snapshots):/m;
const INLINE_TESTS = /^(?:mod tests?\b|fn test_|def test_|func Test)/;
const ATTRIBUTE = /^\s*(- )?"?(description|doc|comment|title|type|default|format|mode|example)"?: *[^\s{]/;
const NEIGHBOURS = 3;

const isName = (written: string | undefined, mention: Mention) =>
  written !== undefined && findName(written, mention.followed.name).length > 0;

export const isInTest = ({ source, within }: Place) =>
  source.nature === 'test' || within.some(({ header }) => INLINE_TESTS.test(header));

export function useOf(mention: Mention, unit: Search['unit'], homes: Place[]): Use {
  const { source, place, start } = mention;
  const span = spanAt(source.scan, start);
  if (span?.kind === 'comment') return USES.comment;
  // A text file may list a build's sources, and so an event's own, but it declares no field.
  const isNotes = unit === 'field' && source.nature === 'source' && source.scan.language.name === 'markdown';
  if (source.nature === 'docs' || isNotes) return useInDocs(mention);
  if (isInSentence(source, start)) return USES.prose;
  if (unit !== 'field') return useOfName(mention, unit);
  if (place.model && span?.kind !== 'jinja')
    return place.select ? useInSelect(mention, place.select) : useInStatement(mention);
  if (place.model && /^\{\{\s*config\b/.test(source.text.slice(span?.start, span?.end))) return USES.constraint;
  return isData(source.scan) && !isEmbedded(mention) ? useInData(mention, homes) : useInCode(mention, homes);
}

/** It is in a program that a YAML block scalar holds. */
function isEmbedded({ source, start, line }: Mention): boolean {
  const span = spanAt(source.scan, start);
  const isBlock = span !== undefined && /[|>]/.test(source.text.charAt(span.start));
  return (
    isBlock &&
    /[=(,]/.test(lineOf(source, line)) &&
    !/description:\s*$/.test(source.text.slice(Math.max(0, span.start - 20), span.start))
  );
}

function useInDocs(mention: Mention): Use {
  const line = lineOf(mention.source, mention.line);
  const subject = /^[\s|*+#>`_-]*(?:\{%-?\s*docs\s+)?([\w.-]+)/.exec(line)?.[1];
  const isEntry = !/^\w+ \w+ \w+ \w+/.test(line) && isName(subject, mention);
  const isNameList = /^[\s*+-]*(`\w+`,? *)+$/.test(line);
  return isEntry || isNameList || isName(memberOf(line)?.name, mention) ? USES.describes : USES.prose;
}

function useInSelect(mention: Mention, select: Select): Use {
  const { source, start, identifier } = mention;
  const item = select.items.find((candidate) => holds(candidate, start));
  if (!item) {
    const keyword = select.clauses.find((clause) => holds(clause, start))?.keyword;
    return keyword === 'group by' ? USES.grouped : USES.reads;
  }
  if (isName(item.column, mention)) return USES.carries;
  const before = source.code.slice(Math.max(item.start, identifier.start - 40), identifier.start);
  if (isName(item.output, mention) && nameKey(item.output ?? '') === nameKey(identifierOf(mention))) return USES.fills;
  if (/\bas\s+["`]?$/i.test(before)) return USES.fills;
  // The members of a struct or a row, one to a line.
  const isListed = /^\s*,?\s*[\w.]+,?\s*$/.test(lineOf(source, mention.line));
  return isListed && /\b(struct|row|tuple)\s*\(/i.test(source.code.slice(item.start, start))
    ? USES.carries
    : USES.reads;
}

function useInStatement({ source, line, place, identifier }: Mention): Use {
  const statement = source.code.slice(place.start, identifier.start);
  if (
    /\b(key|index|unique|check|(order|partition|cluster)(ed)?\s+by|ttl|after|where|on)\b[^,\n]*(\([^)\n]*)?$/i.test(
      statement.slice(-200),
    )
  ) {
    if (!/\badd\s+column\b/i.test(lineOf(source, line)) || /\bafter\s+\W?$/i.test(statement.slice(-12)))
      return USES.constraint;
  }
  if (/^\s*(create|alter)\b/im.test(statement)) return USES.declares;
  return /\bset\b/i.test(statement) ? USES.fills : USES.carries;
}

function useInData(mention: Mention, homes: Place[]): Use {
  const { source, place } = mention;
  const line = lineOf(source, mention.line);
  if (CONSTRAINT_KEY.test(place.within.at(-1)?.name ?? '')) return USES.constraint;
  const member = memberOf(line);
  // `description` and `type` are fields in some lists, and in all the others only say something about one.
  const isFieldList = FIELD_LIST.test(place.within.at(-1)?.name ?? '');
  const isAttribute = ATTRIBUTE.test(line) && source.nature !== 'test' && (!isFieldList || /: *\S+ \S+ /.test(line));
  if (isAttribute && member?.role === 'key') return USES.prose;
  const declaring = DBT_PROPERTIES.test(source.text) ? USES.describes : USES.declares;
  // A setting that names one field, as in `column: created`, declares nothing.
  const isSetting =
    member?.role === 'declares' && place.within.length > 0 && !isFieldList && membersOf(place).length < 2;
  if (isName(member?.name, mention)) return isSetting ? USES.reads : declaring;
  if (isAttribute) return USES.prose;
  if (CONSTRAINT_KEY.test(member?.name ?? '')) return USES.constraint;
  return fellowsIn(line, mention, homes) > 1 ? declaring : USES.reads;
}

function useInCode(mention: Mention, homes: Place[]): Use {
  const { source, place } = mention;
  const line = lineOf(source, mention.line);
  const member = memberOf(line);
  if (member && isName(member.name, mention)) {
    if (member.role === 'key') return place.isType ? USES.declares : /^\s*["']/.test(line) ? USES.carries : USES.fills;
    const isBlank = /=\s*(None|null|nil|\d+;|[\w.]*(Column|Field)\w*\(.*)\s*$/.test(line);
    if (member.role === 'fills' && (place.isType || isBlank)) return USES.declares;
    return member.role === 'tests' ? USES.reads : USES[member.role];
  }
  if (CONDITION.test(line)) return USES.reads;
  if (
    !mention.whole &&
    /\b(get|set|with)_?$/i.test(source.text.slice(mention.identifier.start, mention.start)) &&
    place.isType
  ) {
    return USES.carries;
  }
  if (renamingIn(line)?.some((side) => isName(side, mention))) return USES.carries;
  const around = Array.from({ length: 2 * NEIGHBOURS + 1 }, (_, index) => mention.line + index - NEIGHBOURS);
  const alike = around
    .filter((at) => at > 0)
    .map((at) => lineOf(source, at))
    .filter((text) => leadOf(text) === leadOf(line));
  const isComputed = member?.role === 'fills' && /\s[-+*/%]\s/.test(line);
  return !isComputed && fellowsIn(alike.join('\n'), mention, homes) > 1 ? USES.carries : USES.reads;
}

/** How a line starts, so that the lines of one series compare equal. */
const leadOf = (line: string) => /^\s*(?:\w+|\S)?/.exec(line)?.[0];

/** How many of the entity's other fields a text names. */
function fellowsIn(text: string, { followed }: Mention, homes: Place[]): number {
  const keys = keysOf(text.slice(0, 20_000));
  keys.delete(nameKey(followed.name));
  return new Set(
    homes
      .flatMap(membersOf)
      .map(nameKey)
      .filter((field) => keys.has(field)),
  ).size;
}

const RENAMING =
  /^\s*(?:[\w.>-]*(?:\.|\[["'])|["'])?(\w+)["']?\]?\s*[:=]\s*[\w.>-]*(?:\.get\(["']|\[["']|\.|->)(\w+)(?:["'][\])])?[,;]?\s*$/;

/** The two sides of a line that only copies a field of one record to a field of another. */
export function renamingIn(line: string): [target: string, origin: string] | undefined {
  const [, target, origin] = RENAMING.exec(line.slice(0, 240)) ?? [];
  const isLocal = /^\s*\w+\s*=/.test(line);
  return target && origin && !isLocal ? [target, origin] : undefined;
}

function useOfName(mention: Mention, unit: Search['unit']): Use {
  const { source, place } = mention;
  const line = lineOf(source, mention.line);
  if (/^\s*(- )?"?(description|doc|comment)"?:/.test(line)) return USES.prose;
  const isDeclaration =
    /\b(class|struct|message|enum|interface|type|table|const)\s+\w*$/i.test(
      source.code.slice(Math.max(0, mention.start - 80), mention.start),
    ) && !line.includes('(const');
  if (isDeclaration || (isName(memberOf(line)?.name, mention) && (place.isType || isData(source.scan))))
    return USES.declares;
  const isTest =
    CONDITION.test(line) ||
    place.select?.clauses.some((clause) => clause.keyword === 'where' && holds(clause, mention.start));
  // One of several branches routes; a test that stands alone is logic of the precedent's own.
  const isBranch = [-2, -1, 1, 2].some(
    (step) => mention.line + step > 0 && leadOf(lineOf(source, mention.line + step)) === leadOf(line),
  );
  if (isTest && !(unit === 'event' && isBranch)) return USES.reads;
  return USES.routed;
}
