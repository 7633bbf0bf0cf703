/** Makes one query of LookML's SQL and references, so that the flow resolves them as it does any other. */
import { leaveGap, locateText, markTag, quoteFile, quoteName, standFor } from '../../formats/sql-text.js';
import type { Query } from '../../graph/extractor.js';
import { LimitError } from '../../jinja/budget.js';
import { concat, plain, type Text } from '../../jinja/text.js';
import { followWays, type Way } from '../../jinja/variants.js';
import { UNKNOWN_VALUE } from '../../source/pieces.js';
import { makePlace, type Place } from '../../source/place.js';
import { renderLiquid, replaceMatches } from './liquid.js';
import { findChild, type Parameter, readValue } from './parse.js';
import { findField, type Merged, type Project, type View } from './project.js';

/** The alias of a view's own table. */
export const TABLE = '__table__';

const MAX_DEPTH = 20;
const SUBSTITUTION = /--.*|[$@]\{[^{}]*\}/g;
/** A string, a reference, or else a word before a dot. */
const QUALIFIER = /'[^'\n]*'|\$\{[^{}]*\}|(?<![\w.`"])([A-Za-z_]\w*)(?=\.[\w`"])/g;

const NO_COLUMN = /\$\{(?!TABLE)[^{}]*\}|'[^']*'|\b(and|or|not|is|null)\b/gi;
const NAMES_COLUMN = /[\p{L}_]/u;

/** Where a query stands in the project. */
export interface Setting {
  project: Project;
  place: Place;
  view?: View;
  /** An explore's names for its views. */
  aliases?: Map<string, string>;
  /** The id of the relation that has a field as a column. */
  findRelation(view: View, field: Merged): string;
}

export const nameDerivedTable = ({ id }: View) => `${id}:table`;

export class Composer {
  /** What the query reads, by its alias. */
  private readonly sources = new Map<string, Text>();
  private depth = 0;

  constructor(
    private readonly setting: Setting,
    private readonly way: Way,
    private readonly names: Map<string, string>,
  ) {}

  quote(name: string): string {
    return quoteName(name, this.setting.project.dialect);
  }

  private nameRelation(id: string): string {
    this.names.set(id, this.names.get(id) ?? `r${this.names.size}`);
    return this.names.get(id) as string;
  }

  private findView(name: string): View | undefined {
    const { project, place, aliases, view } = this.setting;
    return name === view?.name ? view : project.findView(name, place.path, aliases);
  }

  private findBase(): string {
    return [...(this.setting.aliases?.keys() ?? [])][0] ?? '';
  }

  /** With no `sql_table_name`, a view reads the table of its own name. */
  private spellTable(view: View): Text {
    const source = view.children.findLast(({ key }) => key === 'derived_table' || key === 'sql_table_name');
    if (source?.key === 'derived_table')
      return standFor(view.place, `lookml.${this.nameRelation(nameDerivedTable(view))}`);
    if (source) return this.embed([source], true);
    const [absent] = view.absent;
    return absent
      ? leaveGap({ place: view.place, cause: `the view ${absent} is not in this repository` })
      : standFor(view.place, view.name);
  }

  /** Has the query read a view's table. */
  readTable(view: View, alias = TABLE): void {
    if (!this.sources.has(alias)) this.sources.set(alias, this.spellTable(view));
  }

  /** `field` or `view.field`, as a column. One that its view lacks resolves to nothing, as it does in Looker. */
  refer(written: string, place: Place): Text {
    const [name = '', qualifier] = written.trim().split('.').reverse();
    const view = qualifier ? this.findView(qualifier) : (this.setting.view ?? this.findView(this.findBase()));
    const field = view && findField(view, name);
    if (!view || (!field && view.absent.length))
      return leaveGap({
        place,
        cause: `the view ${view?.absent[0] ?? qualifier ?? `of ${name}`} is not in this repository`,
      });
    const relation = this.nameRelation(field ? this.setting.findRelation(view, field) : view.id);
    // A field's drills and links may name the field itself.
    if (field?.place === this.setting.place) return plain('null');
    // A field that is missing is reported under its view's name.
    const alias = field ? relation : this.quote(view.name);
    this.sources.set(alias, standFor(place, `lookml.${relation}`));
    return standFor(place, `${alias}.${this.quote(field?.name ?? name)}`);
  }

  /** The SQL of the last of some parameters, which may build on those before it. `isQuery`: it has its own `FROM`. `join` is the one that it stands in. */
  embed(parameters: Parameter[], isQuery = false, join?: string): Text {
    const { file, value } = parameters.at(-1) ?? {};
    if (!file || !value) return plain('null');
    if (++this.depth > MAX_DEPTH) throw new LimitError('its views refer to each other in a circle');
    const { project, view, place: own } = this.setting;
    const isValue = (name: string) => {
      const [field = '', qualifier] = name.split('.').reverse();
      return readValue((qualifier ? this.findView(qualifier) : view)?.fields.get(field), 'type') !== 'unquoted';
    };
    const text = renderLiquid(quoteFile(file, value), makePlace(file, value.start), this.way, isValue);
    // In an explore, the table is that of the join, or else of the first view. A name by itself is one of its columns.
    const table = view ? TABLE : (join ?? this.findBase());
    const tableView = view ?? this.findView(table);
    if (tableView && !isQuery && NAMES_COLUMN.test(text.value.replace(NO_COLUMN, ''))) this.readTable(tableView, table);
    // Looker's own query has each table under its view's name, so SQL may use that too.
    for (const [, alias] of isQuery ? [] : text.value.matchAll(QUALIFIER)) {
      const named = alias && this.findView(alias);
      if (named) this.readTable(named, alias);
    }
    const substitute = ({ 0: mark, index }: RegExpExecArray, written: Text): Text => {
      const [name, place] = [mark.slice(2, -1).trim(), locateText(written) ?? own];
      if (mark.startsWith('--')) return written;
      if (mark.startsWith('@')) {
        const isSchema = /^[\w"`]*\./.test(text.value.slice(index + mark.length, index + mark.length + 80));
        const known = project.constants.get(name) ?? (isSchema ? UNKNOWN_VALUE : undefined);
        return known === undefined
          ? leaveGap({ place, cause: `the constant ${name} has no value here` })
          : standFor(place, known);
      }
      if (name === 'TABLE') return standFor(place, table);
      if (name === 'EXTENDED') return this.embed(parameters.slice(0, -1), isQuery);
      if (!/(^|\.)SQL_TABLE_NAME$/.test(name)) return this.refer(name, place);
      const named = name.includes('.') ? this.findView(name.split('.')[0] ?? '') : view;
      return named
        ? markTag(this.spellTable(named), place)
        : leaveGap({ place, cause: `the view ${name.split('.')[0]} is not in this repository` });
    };
    const sql = replaceMatches(text, SUBSTITUTION, substitute);
    this.depth--;
    return sql.value.includes('--') ? concat([sql, '\n']) : sql;
  }

  /** A dimension with no SQL is the column of its own name. */
  embedField(field: Merged): Text | undefined {
    const written = field.children.filter(({ key }) => key === 'sql');
    if (written.length) return this.embed(written);
    const isMade = ['case', 'sql_start', 'sql_latitude', 'start_location_field'].some((key) => findChild(field, key));
    return field.key.startsWith('dimension') && !isMade
      ? standFor(field.place, `${TABLE}.${this.quote(field.name)}`)
      : undefined;
  }

  /** `uses` are expressions that decide nothing of the items. */
  select(items: Text[], uses: Text[] = [], lead = 'select '): Text {
    const from = [...this.sources].map(([alias, table]) => concat([table, ` as ${alias}`]));
    return concat([
      lead,
      items.length ? concat(items, ', ') : '1',
      ...(from.length ? [' from ', concat(from, ', ')] : []),
      ...(uses.length ? [' where uses(', concat(uses, ', '), ')'] : []),
    ]);
  }
}

export function composeQuery(setting: Setting, compose: (composer: Composer) => Text): Query {
  const names = new Map<string, string>();
  const rendered = followWays(setting.place, (way) => compose(new Composer(setting, way, names)));
  const relations = Object.fromEntries([...names].map(([id, name]) => [`lookml.${name}`, id]));
  return { ...rendered, dialect: setting.project.dialect, relations };
}
