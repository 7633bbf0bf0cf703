// A column of a SQLAlchemy or Django model. Its table has rows, so it takes null unless the request says otherwise.
import type { Scalar } from '../../contracts/field.js';
import { typeRow } from '../syntax/languages/type-row.js';
import type { Entry } from '../syntax/outline.js';
import { type Edit, insertion } from './edits.js';
import { literal } from './literals.js';
import { rename } from './names.js';
import { unknownType } from './retype.js';
import { type Addition, attempt, NotCopied, type Task } from './task.js';

const SQLALCHEMY = typeRow(
  'Text | Boolean | Integer | BigInteger | Float | Numeric | DateTime | Date | LargeBinary | JSON',
).scalars;
const DJANGO = typeRow(
  'TextField | BooleanField | IntegerField | BigIntegerField | FloatField | - | DateTimeField | DateField | BinaryField | JSONField',
).scalars;
/** The modules of the annotations that are not built in. */
const MODULES: Record<string, string> = { Decimal: 'decimal', datetime: 'datetime', date: 'datetime' };

const addArgument = (text: string, argument: string) =>
  text.replace(
    /(\(|[^\s,])(,?\s*\))$/,
    (_, last: string, end: string) => `${last}${last === '(' ? '' : ', '}${argument}${end}`,
  );

/** Edits that give the file a name from a module, unless it has that. */
function importName({ text }: Task, module: string, name: string): Edit[] {
  const imports = [...text.matchAll(/^from ([\w.]+) import (\([^)]*\)|.*)/gm)];
  if (imports.some(({ 2: names = '' }) => names.split(/\W+/).includes(name))) return [];
  const same = imports.find(({ 1: own }) => own === module);
  const names = [
    ...(same?.[2]?.replace(/#.*/g, (comment) => ' '.repeat(comment.length)).matchAll(/\w+(?: as \w+)?/g) ?? []),
  ];
  const [next, last] = [names.find(([own]) => own > name), names.at(-1)];
  if (same && last) {
    const from = same.index + same[0].length - (same[2]?.length ?? 0);
    const gap = /\r?\n[ \t]*/.exec(same[0])?.[0] ?? ' ';
    return [
      next
        ? insertion(from + next.index, `${name},${gap}`)
        : insertion(from + last.index + last[0].length, `,${gap}${name}`),
    ];
  }
  const first = text.search(/^(import|from (?!__future__))/m);
  return [insertion(Math.max(0, first), `from ${module} import ${name}${text.includes('\r\n') ? '\r\n' : '\n'}`)];
}

/** Where no neighbour has the type. */
function writeAnew(task: Task, addition: Addition, { key, type, value }: Entry, imports: Edit[]): string {
  const scalar = addition.type as Scalar;
  const { name: callee = '', receiver } = value?.scope ?? {};
  const isDjango = receiver === 'models';
  const stored = (isDjango ? DJANGO : SQLALCHEMY)[scalar];
  const annotated = task.language.types?.scalars[scalar] ?? '';
  const module = type && MODULES[annotated];
  if (!key || !stored || (module && new RegExp(`^import ${module}\\b`, 'm').test(task.text)))
    throw unknownType(addition);
  const name = rename(task, key, addition);
  const given = addition.default === undefined ? [] : [`default=${literal(task, addition.default)}`];
  if (isDjango) return `${name} = models.${stored}(${given.join('')})`;
  const prefix = /^(sa|db|sqlalchemy)$/.test(receiver ?? '')
    ? receiver
    : /^import sqlalchemy as (\w+)/m.exec(task.text)?.[1];
  imports.push(
    ...(prefix ? [] : importName(task, 'sqlalchemy', stored)),
    ...(module ? importName(task, module, annotated) : []),
  );
  const parts = [prefix ? `${prefix}.${stored}` : stored, ...given, ...(addition.nullable ? [] : ['nullable=False'])];
  return `${name}${type ? `: Mapped[${annotated}]` : ''} = ${receiver ? `${receiver}.` : ''}${callee}(${parts.join(', ')})`;
}

function allowNull(task: Task, text: string): string {
  if (/\bmodels\.\w+Field\(/.test(text))
    return /\b(null|default)=/.test(text)
      ? text
      : addArgument(text, /\bblank=/.test(text) ? 'null=True' : 'null=True, blank=True');
  const hasOptional = /\bOptional\b/.test(task.text);
  return text.replace(/(?<=^\w+: *Mapped\[)[^=]+?(?=\] *(=|$))/, (type) =>
    /Optional|None|["']/.test(type) ? type : hasOptional ? `Optional[${type}]` : `${type} | None`,
  );
}

/** `copy` copies the precedent or a neighbour. The edits of the imports that the column needs are added to `imports`. */
export function writeMappedColumn(
  task: Task,
  addition: Addition,
  entry: Entry,
  copy: () => string,
  imports: Edit[],
): string {
  const copied = attempt(copy);
  const isUntyped = copied instanceof NotCopied && copied.reason === unknownType(addition).reason && entry.value?.scope;
  if (copied instanceof NotCopied && !isUntyped) throw copied;
  const text = copied instanceof NotCopied ? writeAnew(task, addition, entry, imports) : copied;
  return addition.nullable ? allowNull(task, text) : text;
}
