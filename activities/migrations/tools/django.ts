import { readCode } from '../../syntax/comments.js';
import { getBaseName, getFolder, getStem } from '../../syntax/sources.js';
import { addLines, findHeads, getLatest, indent, matchNumbered, nameNext, requireOneHead } from './files.js';
import { chooseQuotes, getCall, getKeyword, isLiteral, joinArguments, listClasses } from './python.js';
import {
  type ColumnChange,
  type Links,
  type MigrationTool,
  Refusal,
  type Series,
  type StoredTable,
  type TextFile,
} from './tool.js';

const FIELD = /Field$|^ForeignKey$/;
const RELATION = /^(ForeignKey|OneToOneField|ManyToManyField)$/;
/** With one of these, Django has a value for the rows that exist. */
const FILLS_ROWS = /[( ](db_)?default=|auto_now(_add)?=True|^models\.(Char|Text|Slug|Email|URL)Field\(.*\bblank=True/s;

const getAppFolder = ({ path }: TextFile) => getFolder(getFolder(path).slice(0, -1));

const listDependencies = (file: TextFile) =>
  Array.from(
    readCode(file).matchAll(/\(\s*["'](\w+)["']\s*,\s*["'](\d\w+)["']\s*,?\s*\)/g),
    ([, label, name = '']) => ({ label, name }),
  );

/** A dependency on another app is no parent. An app's label is its folder's name, unless it is given another. */
const readLinks = (file: TextFile, app = getBaseName(getAppFolder(file).slice(0, -1))): Links => ({
  id: getStem(file.path),
  parents: listDependencies(file).flatMap(({ label, name }) => (label === app ? name : [])),
});

function findLabel(series: Series): string {
  const folder = getAppFolder(getLatest(series).file);
  const config = series.companions.find(({ path }) => path === `${folder}apps.py`);
  const [, label] =
    /^\s+label\s*=\s*["'](\w+)/m.exec(config?.text ?? '') ??
    /^\s+name\s*=\s*["'](?:[\w.]+\.)?(\w+)["']/m.exec(config?.text ?? '') ??
    [];
  if (!label && !folder) throw new Refusal("the app's label is not known");
  return label ?? getBaseName(folder.slice(0, -1));
}

/** Migrations name a model and a field, whatever their table and column are called. */
function readModels(file: TextFile): StoredTable[] {
  if (!/\bmodels\b/.test(file.text) || !/(Field|ForeignKey)\(/.test(file.text)) return [];
  return listClasses(file).flatMap((model) => {
    const columns = model.entries.flatMap((entry) => {
      const call = getCall(entry.value);
      if (!entry.key || !call || !FIELD.test(call.name ?? '')) return [];
      const computed = call.entries.find(({ value }) => !isLiteral(value));
      const unwritable = RELATION.test(call.name ?? '')
        ? 'it is a relation'
        : call.receiver === 'models'
          ? computed && `it has ${computed.text.slice(0, 40)}, which only its own module can work out`
          : `${call.name} is not one of the fields in django.db.models`;
      const type = `${call.receiver ? `${call.receiver}.` : ''}${call.name}(${joinArguments(call.entries)})`;
      const nullable = getKeyword(call, 'null')?.text === 'True';
      return { name: entry.name ?? '', type, nullable, unwritable, path: file.path, offset: entry.start };
    });
    const meta = model.entries.find(({ name }) => name === 'Meta')?.value?.scope;
    const isModel =
      (columns.length || /\bmodels\.Model\b/.test(model.head ?? '')) && !/Form|Serializer/.test(model.head ?? '');
    const isStored = isModel && getKeyword(meta, 'managed')?.text !== 'False';
    return isStored ? { name: model.name?.toLowerCase() ?? '', path: file.path, offset: model.start, columns } : [];
  });
}

function writeOperation(change: ColumnChange, quote: (name: string) => string): string[] {
  const { column } = change;
  const operation = (name: string, ...given: string[]) => [
    `migrations.${name}(`,
    ...[`model_name=${quote(change.table)}`, ...given].map((each) => `    ${each},`),
    '),',
  ];
  const name = `name=${quote(column.name)}`;
  if (change.does === 'add' && !column.nullable && !FILLS_ROWS.test(column.type))
    throw new Refusal(`rows that exist need a value for ${column.name}, which takes no null and has no default`);
  if (!('to' in change))
    return change.does === 'add' ? operation('AddField', name, `field=${column.type}`) : operation('RemoveField', name);
  const { to } = change;
  return [
    ...(to.name === column.name
      ? []
      : operation('RenameField', `old_name=${quote(column.name)}`, `new_name=${quote(to.name)}`)),
    ...(to.type === column.type ? [] : operation('AlterField', `name=${quote(to.name)}`, `field=${to.type}`)),
  ];
}

export const django: MigrationTool = {
  name: 'Django',
  path: matchNumbered('py'),
  content: /^from django\.db import .*\bmigrations\b/m,
  links: (file) => readLinks(file),
  command: () => 'python manage.py migrate',
  onSecondMerge:
    'Each follows the last migration that its base had, so together they conflict, and `migrate` refuses to run. In whichever is merged later, first point dependencies at the last one that the base has by then, or run `python manage.py makemigrations --merge`.',
  companions: /(^|\/)apps\.py$/,
  models: { paths: /\.py$/, read: readModels },
  write(series, title, changes) {
    const label = findLabel(series);
    const files = series.ups.map(({ file }) => file);
    const heads = findHeads(files.map((file) => readLinks(file, label)));
    // A squashed migration stands for those that it replaces, and a later one may follow either.
    const later = heads.filter(
      (id) => !files.some((file) => getStem(file.path) === id && /^\s+replaces\s*=/m.test(file.text)),
    );
    const head = requireOneHead(later.length ? later : heads);
    const highest = files
      .flatMap(({ path }) => /_squashed_(\d+)/.exec(path)?.[1] ?? [])
      .concat(getLatest(series).migration.version)
      .sort()
      .at(-1);
    const latest = getLatest(series);
    const numbered = { ...series, ups: [{ ...latest, migration: { ...latest.migration, version: highest ?? '' } }] };
    const quote = chooseQuotes(latest.file);
    const operations = changes.flatMap((change) => writeOperation(change, quote));
    const lines = [
      `from django.db import migrations${operations.some((line) => line.includes('field=models.')) ? ', models' : ''}`,
      '',
      '',
      'class Migration(migrations.Migration):',
      ...indent(
        [
          'dependencies = [',
          `    (${quote(label)}, ${quote(head)}),`,
          ']',
          '',
          'operations = [',
          ...indent(operations, '    '),
          ']',
        ],
        '    ',
      ),
    ];
    return [addLines(series, `${nameNext(numbered, title)}.py`, 0, lines)];
  },
};
