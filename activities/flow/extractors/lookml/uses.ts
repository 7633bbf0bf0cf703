/** The fields that LookML's parameters and dashboards name, outside a field's own SQL. */
import { asText, entries, getText, items, locate, locateKey, type Value } from '../../formats/yaml.js';
import type { Text } from '../../jinja/text.js';
import { makePlace, type Place, type TextFile } from '../../source/place.js';
import type { Composer } from './compose.js';
import type { Parameter, Word } from './parse.js';

/** The parameters whose value, or each of whose items, is a field. */
const NAMES_FIELD =
  /^(fields?|filters|drill_fields|required_fields|order_by_field|list_field|(start|end)_location_field|foreign_key|(from|to)_field|unless|dimensions|measures|sorts?|pivots|suggest_dimension)$/;

/** The parameters that hold one expression. A join's `sql` is a whole clause. */
const IS_EXPRESSION = /^sql_(on|where|always_where|always_having|distinct_key|latitude|longitude|start|end)$/;

/** A field in Liquid, or in `${…}`. */
const MENTION =
  /\$\{\s*((?:\w+\.)?\w+)\s*\}|(?<![\w.])((?:\w+\.)?\w+)\._(?:value|rendered_value|linked_value|filterable_value|in_query|is_selected|is_filtered)\b|_filters\[\s*['"]([\w.]+)/g;

function listMentions(composer: Composer, file: TextFile, { text, start }: Word, isSql: boolean): Text[] {
  return [...text.matchAll(MENTION)].flatMap(({ 0: written, 1: sql, 2: liquid, 3: filter, index }) => {
    const name = sql ?? liquid ?? filter ?? '';
    if (sql && !isSql) return [];
    // A bare name before `_in_query` may be a view's.
    if (/^(TABLE|EXTENDED|_field)$|SQL_TABLE_NAME$/.test(name) || /^\w+\._in_query/.test(written)) return [];
    return composer.refer(name, makePlace(file, start + index, start + index + written.length));
  });
}

/** What some parameters, and all those within them, use. */
export function listUses(composer: Composer, parameters: Parameter[], parent?: Parameter): Text[] {
  return parameters.flatMap((parameter): Text[] => {
    const { file, key, value, items: listed, children } = parameter;
    if (children.length) return listUses(composer, children, parameter);
    if (IS_EXPRESSION.test(key) || (key === 'sql' && parent?.key === 'when'))
      return [composer.embed([parameter], false, parent?.key === 'join' ? parent.value?.text : undefined)];
    if (!NAMES_FIELD.test(key)) return value ? listMentions(composer, file, value, /^(sql|expression)/.test(key)) : [];
    // A name with a star is a set's, whose fields are listed where it is defined.
    return [value ?? [], listed].flat().flatMap(({ text, start, end }) => {
      const name = /^-?((?:\w+\.)?\w+)$/.exec(text)?.[1];
      return name && !(key === 'suggest_dimension' && !name.includes('.'))
        ? composer.refer(name, makePlace(file, start, end))
        : [];
    });
  });
}

/** The keys of a tile or a filter that go into its query. A field that only its looks name may be gone with no harm. */
const QUERY_KEY =
  /^(fields?|dimensions|measures|pivots|fill_fields|sorts|filters|listen|filter_expression|dynamic_fields|based_on|expression|args|merge_fields|field_name|source_field_name)$/;

export interface DashboardField {
  name: string;
  place: Place;
  explore?: string;
}

const MAX_VALUES = 200_000;

/** Each `view.field` of a dashboard's queries. Nothing if its YAML, with its aliases, is too large to go through. */
export function listDashboardFields(dashboard: Value): DashboardField[] | undefined {
  const found: DashboardField[] = [];
  const pending = [{ value: dashboard, explore: undefined as string | undefined, inQuery: false }];
  for (const { value, explore: outer, inQuery } of pending) {
    if (pending.length > MAX_VALUES) return undefined;
    const explore = getText(value, 'explore') ?? outer;
    const note = (place: Place) => {
      for (const { 0: name, index } of value.file.text
        .slice(place.start, place.end)
        .matchAll(/(?<![\w.])[A-Za-z_]\w*\.[A-Za-z_]\w*/g))
        found.push({ name, explore, place: makePlace(place, place.start + index, place.start + index + name.length) });
    };
    if (inQuery && asText(value) !== undefined) note(locate(value));
    for (const item of items(value)) pending.push({ value: item, explore, inQuery });
    for (const [key, member] of entries(value)) {
      if (inQuery && key.includes('.')) note(locateKey(member));
      const isListener = value.key && /^listen/.test(value.file.text.slice(...(value.key.range ?? [0, 0]).slice(0, 2)));
      if (QUERY_KEY.test(key) || isListener || /^(elements|merged_queries)$/.test(key))
        pending.push({ value: member, explore, inQuery: !/^(elements|merged_queries)$/.test(key) });
    }
  }
  return found;
}
