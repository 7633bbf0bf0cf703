/** Relations and their columns, as a template sees them. */
import { createHash } from 'node:crypto';
import type { Definition } from '../../graph/extractor.js';
import { spend } from '../../jinja/budget.js';
import { concat, plain, type Text } from '../../jinja/text.js';
import { byName, type Call, fromJson, HostObject, Opaque, toName, unknown, type Value } from '../../jinja/values.js';
import { OTHER_COLUMNS } from '../../source/pieces.js';
import type { Place } from '../../source/place.js';
import { DIALECTS, type DialectName, spellSqlType } from '../../sql/dialects.js';
import type { ProjectLookup, Target } from './world.js';

const STEPS_A_RELATION = 100;
const SAME_RELATION = ['include', 'incorporate', 'quote', 'replace_path', 'without_limit'];

/** A setting of the run, such as the schema that it builds in. */
export const runSetting = (call: Pick<Call, 'tag'>, name: string) =>
  unknown(call, `${name} depends on the run`, { setting: true });

export function quoteName(name: Text, dialect: DialectName): Text {
  const { quotes } = DIALECTS[dialect];
  return name.value === OTHER_COLUMNS ? name : concat([quotes.charAt(0), name, quotes.charAt(1)]);
}

/** The relations that one query refers to. */
export class Relations {
  readonly ids: Record<string, string> = {};
  readonly absent = new Map<string, Definition>();
  /** The lists of columns that the template was given and that its text may depend on. */
  readonly columnLists = new Set<Value>();
  private readonly byText = new Map<string, { target: Target; thing: HostObject }>();

  constructor(private readonly world: ProjectLookup) {}

  /** The relation that a value is, or is the name of. */
  find(value: Value): Target | undefined {
    return this.byText.get(toName(value).trim())?.target;
  }

  /** Whether some SQL names a relation. */
  areMentioned(sql: string): boolean {
    spend(this.byText.size * (1 + sql.length / 500));
    return [...this.byText.keys()].some((text) => sql.includes(text));
  }

  /** One that was entered before, by the parts of its name. */
  findByName(name: string, schema?: string): HostObject | undefined {
    const id = this.ids[`${schema}.${name}`.toLowerCase()];
    spend(this.byText.size);
    return [...this.byText.values()].find(({ target }) => target.id === id)?.thing;
  }

  enter(target: Target, tag: Place): HostObject {
    spend(STEPS_A_RELATION);
    const { id, table } = target;
    const { dialect, id: project } = this.world.project;
    // The schema that dbt would choose depends on the run, and two relations may share a table's name.
    const schema = `dbt_${createHash('sha256').update(id).digest('hex').slice(0, 10)}`;
    const text = `${schema}.${/^[a-z_]\w*$/i.test(table.name) ? table.name : quoteName(plain(table.name), dialect).value}`;
    const known = this.byText.get(text);
    if (known) return known.thing;
    const enterName = (schema: string) => {
      this.ids[`${schema}.${table.name}`.toLowerCase()] = id;
      return plain(schema);
    };
    enterName(schema);
    if (target.absent)
      this.absent.set(id, { id, kind: 'source', name: table.name, table, project, place: tag, isUndefined: true });
    const thing: HostObject = new HostObject(text, (name) => {
      if (name === 'schema') return enterName(table.schema ?? schema);
      if (name === 'database' || name === 'project') return runSetting({ tag }, 'the database');
      if (name === 'identifier' || name === 'name' || name === 'table') return plain(table.name);
      // Macros tell a relation from a string by its metadata.
      if (name === 'metadata') return fromJson({ type: 'BaseRelation' });
      if (name === 'get') return ({ args }) => thing.get(toName(args[0]));
      if (name === 'is_cte') return false;
      if (name === 'render') return () => plain(text);
      return SAME_RELATION.includes(name) ? () => thing : runSetting({ tag }, `the relation’s ${name}`);
    });
    this.byText.set(text, { target, thing });
    return thing;
  }

  listColumns(relation: Value, call: Call): Value[] | Opaque {
    const target = this.find(relation);
    if (!target) return unknown(call, 'the template lists the columns of a relation that only the run can name');
    const columns = this.world.findColumns(target.id).map((name) => this.createColumn(plain(name), call));
    this.columnLists.add(columns);
    return columns;
  }

  createColumn(name: Text, call: Call): HostObject {
    const { dialect } = this.world.project;
    const names = byName({ name, column: name, quoted: quoteName(name, dialect) });
    const type = unknown(call, 'a column’s type depends on the run', { standIn: spellSqlType('string', dialect) });
    return new HostObject(name.value, (key) => names.get(key) ?? new Opaque(`column ${key}`, type.gap));
  }
}
