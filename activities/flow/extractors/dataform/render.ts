/** Gives an action's SQL its context: `ref()`, `self()`, `when()` and `incremental()`. */
import { locateText, toQuery } from '../../formats/sql-text.js';
import { pushTo } from '../../graph/catalog.js';
import type { Query } from '../../graph/extractor.js';
import { makeObject } from '../../javascript/builtins.js';
import { stringify } from '../../javascript/values.js';
import { concat, cut, plain, Text } from '../../jinja/text.js';
import { type Call, Dict, findOpaque, unknown, type Value } from '../../jinja/values.js';
import { followWays, type Way } from '../../jinja/variants.js';
import { UNKNOWN_VALUE } from '../../source/pieces.js';
import type { Place } from '../../source/place.js';
import type { TableName } from '../../sql/syntax.js';
import type { Project } from './projects.js';
import type { Action, Session } from './session.js';

export interface Target extends Action {
  id: string;
  type: string;
  table: TableName;
}

/** A text that is known in full. */
export const asName = (value: Value) => (value instanceof Text && !value.gap && value.value) || undefined;

/** A line of three dashes parts two statements. */
function separateStatements(text: Text): Text {
  const bounds = [...text.value.matchAll(/^[ \t]*---[ \t]*(?=\r?$)/gm)].flatMap(({ 0: line, index }) => [
    index,
    index + line.length,
  ]);
  const edges = [0, ...bounds, text.value.length];
  return concat(
    cut(
      text,
      edges.flatMap((start, at) => (at % 2 ? [] : [[start, edges[at + 1] as number]])),
    ),
    ';',
  );
}

export class Renderer {
  readonly targets: Target[] = [];
  private readonly byName = new Map<string, Target[]>();

  constructor(
    private readonly project: Project,
    private readonly session: Session,
  ) {
    const ids = new Set<string>();
    for (const action of session.actions) {
      const { config, place } = action;
      const [name, type = ''] = ['name', 'type'].map((key) => asName(config.get(key)));
      if (!name) {
        session.unknowns.push({ place, cause: 'only a run can name one of its tables' });
        continue;
      }
      const { defaultSchema, assertionSchema, defaultDatabase } = project.settings;
      const read = (keys: string[], fallback: string | undefined) => {
        const value = keys.map((key) => config.get(key)).find(Boolean);
        return value ? asName(value) : fallback;
      };
      const schema = read(
        type === 'test' ? [] : ['schema', 'dataset'],
        type === 'assertion' ? assertionSchema : defaultSchema,
      );
      const table = { name, schema, database: read(['database', 'project'], defaultDatabase) };
      let id = `${project.id}:${schema ?? ''}.${name}`;
      if (ids.has(id)) id += `:${table.database}:${place.path}:${ids.size}`;
      ids.add(id);
      const target = { ...action, id, type, table };
      this.targets.push(target);
      if (type !== 'test') pushTo(this.byName, name, target);
    }
  }

  /** What the arguments of `ref()` mean: a name, after its schema and database if it has them, or an object of those. */
  find(args: Value[]): Pick<Target, 'table'> & { id?: string } {
    const [first] = args;
    const parts =
      first instanceof Dict
        ? [
            first.get('name'),
            first.get('schema') ?? first.get('dataset'),
            first.get('database') ?? first.get('project'),
          ]
        : args.flat().reverse();
    const [name = '', schema, database] = parts.map(asName);
    const fitting = (this.byName.get(name) ?? []).filter(
      ({ table }) => !schema || !table.schema || table.schema === schema,
    );
    return (
      fitting.find(({ table }) => table.schema === schema && table.database === database) ??
      fitting.find(({ table }) => table.schema === schema) ??
      fitting[0] ?? { table: { name, schema } }
    );
  }

  private createContext(own: Target, way: Way, relations: Query['relations']): Value {
    const spell = ({ id, table }: ReturnType<Renderer['find']>) => {
      const names = [
        table.schema ?? (id ? `dataset${Object.values(relations).concat(id).indexOf(id)}` : UNKNOWN_VALUE),
        table.name,
      ];
      if (id) relations[names.join('.').toLowerCase()] = id;
      return plain(this.project.dialect === 'bigquery' ? `\`${names.join('.')}\`` : `"${names.join('"."')}"`);
    };
    const refer = (call: Call) => {
      const found = this.find(call.args);
      return found.table.name
        ? spell(found)
        : (call.args.map(findOpaque).find(Boolean) ?? unknown(call, 'only a run can name a table that it reads'));
    };
    return makeObject({
      ref: refer,
      resolve: refer,
      self: () => spell(own),
      name: () => plain(own.table.name),
      schema: () => plain(own.table.schema ?? UNKNOWN_VALUE),
      database: () => plain(own.table.database ?? UNKNOWN_VALUE),
      incremental: ({ tag }) => own.type === 'incremental' && way.decide('incremental', tag),
      when: ({ args: [condition, ...branches], test }) => {
        const taken = Number(!test(condition));
        for (const [index, branch] of branches.entries()) {
          const place = branch instanceof Text ? locateText(branch) : undefined;
          if (place?.path === own.place.path) way.visit(place, index === taken);
        }
        return branches[taken] ?? plain('');
      },
    });
  }

  /** Some of an action's SQL, once for each way through it. */
  render(own: Target, sql: Value[]): Query {
    const { script } = this.session;
    const relations: Query['relations'] = {};
    const branches = new Map<number, Place>();
    const renderWay = (given: Way) => {
      // A branch is known by the object of its place, which must be the same on every way.
      const visit: Way['visit'] = (place, taken) => {
        branches.set(place.start, branches.get(place.start) ?? place);
        given.visit(branches.get(place.start) as Place, taken);
      };
      const way = { ...given, visit };
      Object.assign(script, { way, own: own.place, tag: own.place });
      const context = this.createContext(own, way, relations);
      const statements = sql.flatMap((each) => (typeof each === 'function' ? script.call(each, [context]) : each));
      const { parts } = separateStatements(concat(statements.map(stringify), '\n;\n'));
      // A date or a number that the run works out is no column, wherever it stands.
      return new Text(
        parts.map(({ gap, ...part }) => (gap?.standIn ? { ...part, text: gap.standIn } : { ...part, gap })),
      );
    };
    return toQuery(
      followWays(own.place, renderWay, () => script.tag),
      this.project.dialect,
      relations,
    );
  }
}
