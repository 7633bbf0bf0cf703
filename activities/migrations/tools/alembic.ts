import { createHash } from 'node:crypto';
import { sentenceCase } from 'change-case';
import { readCode } from '../../syntax/comments.js';
import { getBaseName, getFolder } from '../../syntax/sources.js';
import { addLines, findHeads, indent, raiseVersion, requireOneHead } from './files.js';
import { chooseQuotes, listQuoted } from './python.js';
import { readSqlAlchemyTables } from './sqlalchemy.js';
import {
  type ColumnChange,
  invert,
  type Links,
  type MigrationTool,
  Refusal,
  type Series,
  type StoredColumn,
  type TextFile,
} from './tool.js';

/** The width of the column in which Alembic keeps it. */
const LONGEST_REVISION = 32;

function readLinks(file: TextFile): Links {
  const code = readCode(file);
  const [id = ''] = listQuoted(/^revision\b[^=\n]*=(.*)/m.exec(code)?.[1]);
  return { id, parents: listQuoted(/^down_revision\b[^=\n]*=\s*(\([^)]*\)|.*)/m.exec(code)?.[1]) };
}

/** Revisions that people number go on by one. Otherwise the id is a hash, so that the same change gets the same. */
function nameRevision({ ups }: Series, head: string, path: string, title: string) {
  const [, count, words] = /^(\d{1,11}|20\d{12})(_\w*)?$/.exec(head) ?? [];
  const hashed = createHash('sha1').update(`${head} ${title}`).digest('hex').slice(0, 12);
  const counted = count && `${raiseVersion(count)}${words ? `_${title}` : ''}`.slice(0, LONGEST_REVISION);
  const id = counted && !ups.some(({ file }) => readLinks(file).id === counted) ? counted : hashed;
  const name = getBaseName(path);
  const number = name.startsWith(head) ? undefined : /^(\d[\d_-]*\d|\d)([_-])/.exec(name.split(head)[0] ?? '');
  const prefix = number ? raiseVersion(number[1] ?? '') + number[2] : '';
  const stem = words && id === counted ? id : `${number && !name.includes(head) ? '' : `${id}_`}${title}`;
  return { id, path: `${getFolder(path)}${prefix}${stem}.py` };
}

/** SQLite changes a type only in a batch, which on other databases is the same as none. */
function writeOperation(change: ColumnChange, quote: (name: string) => string, isBatched: boolean): string[] {
  const { table, schema, column } = change;
  const name = quote(column.name);
  const spell = (flag: boolean) => (flag ? 'True' : 'False');
  const define = ({ definition, type, nullable }: StoredColumn) => definition ?? `${type}, nullable=${spell(nullable)}`;
  const alter = (to: StoredColumn) => [
    ...(column.type.includes('.') && !column.unwritable ? [`existing_type=${column.type}`] : []),
    ...(to.type === column.type ? [] : [`type_=${to.type}`]),
    ...(to.name === column.name ? [] : [`new_column_name=${quote(to.name)}`]),
    ...(column.unwritable
      ? []
      : [`${to.nullable === column.nullable ? 'existing_' : ''}nullable=${spell(to.nullable)}`]),
  ];
  const [method, ...given] =
    'to' in change
      ? ['alter_column', name, ...alter(change.to)]
      : change.does === 'add'
        ? ['add_column', `sa.Column(${name}, ${define(column)})`]
        : ['drop_column', name];
  const where = schema ? [`schema=${quote(schema)}`] : [];
  if (!isBatched && change.does !== 'retype') return [`op.${method}(${[quote(table), ...given, ...where].join(', ')})`];
  return [
    `with op.batch_alter_table(${[quote(table), ...where].join(', ')}) as batch_op:`,
    `    batch_op.${method}(${given.join(', ')})`,
  ];
}

function refuseOptions(change: ColumnChange): void {
  const { column } = change;
  if (change.does === 'add' && !column.nullable && !column.definition?.includes('server_default='))
    throw new Refusal(`rows that exist need a value for ${column.name}, which takes no null and has no server_default`);
  if (change.does === 'drop' && column.unwritable)
    throw new Refusal(`the way down has to bring ${column.name} back, and ${column.unwritable}`);
  const readOptions = ({ definition = '', type }: StoredColumn) =>
    definition.slice(type.length).replace(/, nullable=\w+$/, '');
  if ('to' in change && readOptions(column) !== readOptions(change.to))
    throw new Refusal(`the default or the comment of ${column.name} changes`);
}

export const alembic: MigrationTool = {
  name: 'Alembic',
  path: /^(?<folder>(?:.*\/)?versions\/)(?:.*\/)?(?<words>[^/]*)\.py$/,
  content: /^down_revision\b/m,
  links: readLinks,
  command: () => 'alembic upgrade head',
  onSecondMerge:
    'Each follows the head that its base had, so together they leave two heads, which `alembic upgrade head` refuses. In whichever is merged later, first set down_revision to the head that the base has by then, or run `alembic merge heads`.',
  models: { paths: /\.py$/, read: readSqlAlchemyTables },
  write(series, title, changes) {
    changes.forEach(refuseOptions);
    const files = series.ups.map(({ file }) => file);
    const head = requireOneHead(findHeads(files.map(readLinks)));
    const latest = files.find((file) => readLinks(file).id === head) as TextFile;
    const { id, path } = nameRevision(series, head, latest.path, title);
    const quote = chooseQuotes(latest);
    const isBatched = files.some(({ text }) => text.includes('batch_alter_table'));
    const returns = /^def upgrade\(\) -> None/m.test(latest.text) ? ' -> None' : '';
    const [up = [], down = []] = [changes, changes.map(invert).reverse()].map((way) =>
      indent(
        way.flatMap((change) => writeOperation(change, quote, isBatched)),
        '    ',
      ),
    );
    const body = [...up, ...down].join('\n');
    const dialects = new Set(body.match(/\b(postgresql|mysql|sqlite|mssql|oracle)(?=\.\w+\()/g));
    const lines = [
      `"""${sentenceCase(title)}`,
      '',
      `Revision ID: ${id}`,
      `Revises: ${head}`,
      '"""',
      '',
      ...(/\bsa\./.test(body) ? ['import sqlalchemy as sa'] : []),
      'from alembic import op',
      ...[...dialects].map((dialect) => `from sqlalchemy.dialects import ${dialect}`),
      '',
      `revision = ${quote(id)}`,
      `down_revision = ${quote(head)}`,
      'branch_labels = None',
      'depends_on = None',
    ];
    return [
      addLines(series, path, 0, [
        ...lines,
        '',
        '',
        `def upgrade()${returns}:`,
        ...up,
        '',
        '',
        `def downgrade()${returns}:`,
        ...down,
      ]),
    ];
  },
};
