/** The macros of common packages that list columns, as plain SQL that says what they do to them. */
import type { Scalar } from '../../../../contracts/field.js';
import { spend } from '../../jinja/budget.js';
import { getItem } from '../../jinja/methods.js';
import { concat, plain, Text } from '../../jinja/text.js';
import { unknownResult } from '../../jinja/unknown-calls.js';
import { argument, byName, type Call, Dict, Opaque, toList, toName, toText, type Value } from '../../jinja/values.js';
import { OTHER_COLUMNS } from '../../source/pieces.js';
import { type DialectName, spellSqlType } from '../../sql/dialects.js';
import { asDict } from './files.js';
import { quoteName, type Relations } from './relations.js';

type ColumnMacro = (call: Call, relations: Relations, dialect: DialectName) => Value;

const names = (value: Value) => (value instanceof Text ? [value] : toList(value).map(toText));

const allBut = (excluded: Text[], qualifier: Text | string = '') =>
  concat([qualifier, '*', ...(excluded.length ? [' exclude (', concat(excluded, ', '), ')'] : [])]);

function listKept(call: Call, relations: Relations, excluded: Value): Value[] {
  const left = new Set(names(excluded).map(({ value }) => value.toLowerCase()));
  const columns = toList(relations.listColumns(argument(call, 0, 'from'), call));
  return columns.flatMap((column) => {
    return left.has(toName(column).toLowerCase()) ? [] : [column instanceof Opaque ? column : toText(column)];
  });
}

const star: ColumnMacro = (call, relations) => {
  const [alias, excluded] = [argument(call, 1, 'relation_alias'), argument(call, 2, 'except')];
  const [prefix, suffix] = [toText(argument(call, 3, 'prefix')), toText(argument(call, 4, 'suffix'))];
  const renamed = asDict(argument(call, 7, 'rename'));
  const qualifier = call.test(alias) ? concat([toText(alias), '.']) : '';
  if (!prefix.value && !suffix.value && !renamed.entries.size) return allBut(names(excluded), qualifier);
  const items = listKept(call, relations, excluded).map((column) => {
    const name = toText(column);
    if (name.value === OTHER_COLUMNS)
      return toText(unknownResult(call, 'dbt_utils.star renames columns that are not known'));
    return concat([
      qualifier,
      name,
      ' as ',
      renamed.has(name) ? toText(renamed.get(name)) : concat([prefix, name, suffix]),
    ]);
  });
  return concat(items, ', ');
};

/** `skipped` is the number of other parameters between the relations and `include`. */
const union =
  (skipped: number): ColumnMacro =>
  (call) => {
    const included = names(argument(call, skipped + 1, 'include'));
    const columns = included.length ? concat(included, ', ') : allBut(names(argument(call, skipped + 2, 'exclude')));
    const [label, where] = [argument(call, skipped + 3, 'source_column_name'), argument(call, skipped + 4, 'where')];
    const origin = label === null ? '' : concat(["'' as ", label ? toText(label) : '_dbt_source_relation', ', ']);
    const filter = call.test(where) ? concat([' where ', toText(where), '\n']) : '';
    const selects = toList(argument(call, 0, 'relations')).map((relation) =>
      concat(['select ', origin, columns, ' from ', toText(relation), filter]),
    );
    return concat(selects, ' union all by name ');
  };

const groupBy: ColumnMacro = (call) => {
  const count = Number(toName(argument(call, 0, 'n')));
  if (!Number.isInteger(count))
    return concat(['group by ', toText(unknownResult(call, 'the number of keys is not known'))]);
  spend(Math.abs(count));
  const text = `group by ${Array.from({ length: count }, (_, index) => index + 1).join(',')}`;
  return new Text([{ text, origin: { kind: 'computed', place: call.numberPlace ?? call.tag } }]);
};

const fillStagingColumns: ColumnMacro = (call, relations, dialect) => {
  // The source's columns only choose between a copy and a null, so the flow need not answer for them.
  relations.columnLists.delete(argument(call, 0, 'source_columns'));
  const items = toList(argument(call, 1, 'staging_columns')).map((column) => {
    if (!(column instanceof Dict)) return toText(column);
    const [name, alias] = [toText(column.get('name')), column.get('alias')];
    const written = call.test(column.get('quote')) ? quoteName(name, dialect) : name;
    const optional = new Text(
      written.parts.map((part) => ({ ...part, origin: part.origin && { ...part.origin, isOptional: true } })),
    );
    return call.test(alias) ? concat([optional, ' as ', toText(alias)]) : optional;
  });
  return concat(items, ', ');
};

const unpivot: ColumnMacro = (call, relations) => {
  const relation = argument(call, 0, 'relation');
  const [kept, removed] = [names(argument(call, 2, 'exclude')), names(argument(call, 3, 'remove'))];
  const [field, value] = [argument(call, 4, 'field_name'), argument(call, 5, 'value_name')];
  const turned = listKept({ ...call, args: [relation] }, relations, [...kept, ...removed]).map((column) =>
    toText(
      toName(column) === OTHER_COLUMNS
        ? unknownResult(call, 'dbt_utils.unpivot turns columns that are not known')
        : column,
    ),
  );
  const items = [
    ...kept,
    concat(["'' as ", toText(field ?? plain('field_name'))]),
    concat(['unpivoted(', concat(turned, ', '), ') as ', toText(value ?? plain('value'))]),
  ];
  return concat(['select ', concat(items, ', '), ' from ', toText(relation)]);
};

const removePrefix: ColumnMacro = (call) => {
  const prefix = toName(argument(call, 1, 'prefix'));
  const excluded = new Set(names(argument(call, 2, 'exclude')).map(toName));
  const items = toList(argument(call, 0, 'columns')).flatMap((column) => {
    const name = toText(getItem(column, plain('name')));
    const isPrefixed = prefix && name.value.toLowerCase().startsWith(prefix);
    return excluded.has(name.value)
      ? []
      : [isPrefixed ? concat([name, ' as ', name.value.slice(prefix.length)]) : name];
  });
  return concat(items, ', ');
};

const typeName =
  (type: Scalar): ColumnMacro =>
  (_call, _relations, dialect) =>
    plain(spellSqlType(type, dialect) ?? '');

const askWarehouse: ColumnMacro = (call) =>
  unknownResult(call, 'only the warehouse knows which tables match a pattern');

export const COLUMN_MACROS = byName<ColumnMacro>({
  'dbt.type_string': typeName('string'),
  'dbt.type_boolean': typeName('bool'),
  'dbt.type_int': typeName('int32'),
  'dbt.type_bigint': typeName('int64'),
  'dbt.type_float': typeName('double'),
  'dbt.type_numeric': typeName('decimal'),
  'dbt.type_timestamp': typeName('timestamp'),
  'dbt_utils.star': star,
  'dbt_utils.get_filtered_columns_in_relation': (call, relations) =>
    listKept(call, relations, argument(call, 1, 'except')),
  'dbt_utils.union_relations': union(1),
  'dbt_utils.group_by': groupBy,
  'dbt_utils.unpivot': unpivot,
  'dbt_utils.get_relations_by_pattern': askWarehouse,
  'dbt_utils.get_relations_by_prefix': askWarehouse,
  'fivetran_utils.union_relations': union(2),
  'fivetran_utils.fill_staging_columns': fillStagingColumns,
  'fivetran_utils.remove_prefix_from_columns': removePrefix,
});
