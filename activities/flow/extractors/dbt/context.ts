/** The names that dbt gives a template: `ref`, `var`, `config`, `adapter`, macros and the rest. */

import type { Interpreter } from '../../jinja/interpreter.js';
import { tryTemplate } from '../../jinja/parse.js';
import { plain, strip, Text } from '../../jinja/text.js';
import {
  argument,
  byName,
  type Call,
  type Callable,
  Dict,
  findOpaque,
  fromJson,
  HostObject,
  isAbsent,
  Opaque,
  toList,
  toName,
  toText,
  unknown,
  type Value,
} from '../../jinja/values.js';
import { OTHER_COLUMNS } from '../../source/pieces.js';
import type { Place, Unknown } from '../../source/place.js';
import { asDict, asName } from './files.js';
import { Macros } from './macros.js';
import { getPatternFunction, PURE_NAMES } from './modules.js';
import type { Node } from './nodes.js';
import { quoteName, type Relations, runSetting } from './relations.js';
import type { ProjectLookup } from './world.js';

export interface RenderSettings {
  world: ProjectLookup;
  relations: Relations;
  /** Absent for a setting in YAML. */
  node?: Node;
  /** Told of each call of `config()`. */
  configure?(settings: Map<string, Value>): void;
  /** Told of each `SELECT` that the template runs on a relation while it is compiled. */
  query?(sql: Text, tag: Place): void;
}

const SETTINGS_OF_THE_RUN = ['flags', 'invocation_id', 'invocation_args_dict', 'schema', 'database'];
const STATE_OF_THE_RUN = ['graph', 'selected_resources', 'results', 'context', 'thread_id'];
const IS_SELECT = /^(?:[\s(]|--.*\n)*(select|with)\b/i;
const IS_INCREMENTAL = 'is_incremental()';

/** One rendering's view of dbt. */
export class Context {
  private readonly macros: Macros;
  private readonly config = new Map<string, Value>();
  private readonly variables = new Map<string, Value>();

  constructor(
    private readonly around: RenderSettings,
    private readonly interpreter: Interpreter,
    private readonly report: (unknown: Unknown) => void,
  ) {
    this.macros = new Macros(around.world, around.relations, interpreter, (name) => this.findOwn(name));
  }

  readonly lookUp = (name: string): Value => this.findOwn(name) ?? this.macros.lookUp(name);

  /** A value from YAML, with the Jinja in it rendered. */
  render(value: Value): Value {
    if (!(value instanceof Text) || !/\{[{%]/.test(value.value)) return value;
    const { content, fault } = tryTemplate(value.value, this.interpreter.tag);
    return fault ? new Opaque(fault.cause, fault) : this.interpreter.renderValue(content);
  }

  /** These win over a project's macros of the same name, which only choose a database or sample rows. */
  private findOwn(name: string): Value {
    const { interpreter } = this;
    const { world, relations, node } = this.around;
    switch (name) {
      case 'ref':
        return (call) => this.ref(call);
      case 'source':
        return (call) => {
          const [source, table] = [argument(call, 0, 'source_name'), argument(call, 1, 'table_name')];
          const opaque = findOpaque(source) ?? findOpaque(table);
          return opaque ?? relations.enter(world.findTarget('source', toName(source), toName(table)), call.tag);
        };
      case 'this':
        return node ? relations.enter(world.findTarget('this'), interpreter.tag) : runSetting(interpreter, name);
      case 'var':
        return withMembers((call) => this.readVariable(call), {
          has_var: ({ args }) => world.findVariable(toName(args[0]), true) !== undefined,
        });
      case 'env_var':
        return (call) => argument(call, 1, 'default') ?? runSetting(call, `the variable ${toName(call.args[0])}`);
      case 'config':
        return this.createConfig();
      case 'execute':
        return true;
      case 'is_incremental':
      case 'should_full_refresh':
        return (call) => call.test(runSetting(call, IS_INCREMENTAL)) === (name === 'is_incremental');
      case 'target':
        return new HostObject('target', (key) =>
          key === 'type' ? plain(world.project.adapter) : runSetting(interpreter, `target.${key}`),
        );
      case 'adapter':
        return new HostObject('adapter', (key) => this.getAdapterMember(key));
      case 'api':
        return this.createApi();
      case 'builtins':
        return new HostObject('builtins', (key) => this.findOwn(key));
      case 'modules':
        return new HostObject('modules', (key) => {
          if (key === 're') return new HostObject(key, getPatternFunction);
          return key === 'datetime' || key === 'pytz'
            ? runTime(interpreter)
            : unknown(interpreter, `modules.${key} is not known`);
        });
      case 'run_started_at':
        return runTime(interpreter);
      case 'model':
        return new HostObject('model', (key) => this.getModelMember(key));
      case 'project_name':
        return plain(world.project.name);
      case 'dbt_version':
        return plain('1.10.0');
      case 'render':
        return ({ args }) => this.render(args[0]);
      case 'load_relation':
      case 'load_cached_relation':
        return (call) => this.findBuilt(call.args[0], call);
      case 'get_columns_in_relation':
        return this.getAdapterMember(name);
      case 'run_query':
        return (call) => this.runQuery(call.args[0], call);
      case 'statement':
        return (call) => {
          const body = call.named.get('caller');
          if (typeof body === 'function') this.runQuery(body({ ...call, args: [], named: new Map() }), call);
          return plain('');
        };
      case 'load_result':
      case 'get_columns_in_query':
        return (call) => this.runQuery(call.args[0], call);
    }
    if (SETTINGS_OF_THE_RUN.includes(name)) return runSetting(interpreter, name);
    return STATE_OF_THE_RUN.includes(name)
      ? unknown(interpreter, `only a run knows dbt’s ${name}`)
      : PURE_NAMES.get(name);
  }

  private ref(call: Call): Value {
    const { world, relations } = this.around;
    const [name, project] = call.args.toReversed();
    const version = asName(call.named.get('v') ?? call.named.get('version'));
    const opaque = findOpaque(name);
    return opaque ?? relations.enter(world.findTarget('ref', toName(name), asName(project), version), call.tag);
  }

  private readVariable(call: Call): Value {
    const [name, fallback] = [toName(argument(call, 0, 'var_name')), argument(call, 1, 'default')];
    const set = this.variables.get(name) ?? this.around.world.findVariable(name, fallback === undefined);
    if (set === undefined) {
      const cause = `the variable ${name} has no value in the project`;
      return fallback === undefined ? unknown(call, cause, { setting: true }) : fallback;
    }
    const own = this.variables.has(name) ? set : copy(set);
    this.variables.set(name, own);
    return this.render(own);
  }

  private createConfig(): Value {
    const get: Callable = (call) => {
      const name = toName(argument(call, 0, 'name'));
      const value = this.config.get(name) ?? this.render(copy(this.around.world.findConfig(name)));
      return value ?? argument(call, 1, 'default') ?? null;
    };
    const configure = (settings: Map<string, Value>) => {
      for (const [key, value] of settings) this.config.set(key, value);
      this.around.configure?.(settings);
      return plain('');
    };
    const name = ([key, value]: [Value, Value]): [string, Value] => [toName(key), value];
    return withMembers(({ args, named }) => configure(new Map([...asDict(args[0]).items().map(name), ...named])), {
      get,
      require: get,
      set: ({ args }) => configure(new Map([[toName(args[0]), args[1]]])),
    });
  }

  private getModelMember(key: string): Value {
    const { node } = this.around;
    if (node && key === 'name') return plain(node.name);
    if (node && key === 'resource_type') return plain(node.kind);
    if (node && key === 'package_name') return plain(node.project.name);
    if (node && key === 'fqn') return fromJson([node.project.name, ...node.folders, node.name]);
    if (node && key === 'alias') return plain(this.around.world.findTarget('this').table.name);
    return unknown(this.interpreter, `only a run knows dbt’s model.${key}`);
  }

  /** The query's own table is there only on a later run. Any other is taken to be there. */
  private findBuilt(relation: Value, call: Call): Value {
    return this.isOwn(relation) && !call.test(runSetting(call, IS_INCREMENTAL)) ? null : relation;
  }

  private isOwn(relation: Value): boolean {
    const { node, relations } = this.around;
    return node !== undefined && relations.find(relation)?.id === node.id;
  }

  private nameRelation(call: Call): Value {
    const { world, relations } = this.around;
    const [schema, name] = [asName(argument(call, 1, 'schema')), argument(call, 2, 'identifier')];
    if (isAbsent(name) || findOpaque(name)) return unknown(call, 'only the run can name a relation that it reads');
    const known = relations.findByName(toName(name), schema);
    return known ?? relations.enter(world.findTarget('table', toName(name), schema), call.tag);
  }

  private runQuery(sql: Value, call: Call): Value {
    const result = unknown(call, 'the template runs a query of its own while it is compiled');
    const { relations, query } = this.around;
    const text = strip(toText(sql), 'both', ' \t\r\n;');
    // That query's columns are in no variant, even if its answer is only a date.
    if (relations.areMentioned(text.value)) {
      if (IS_SELECT.test(text.value)) query?.(text, call.tag);
      else this.report(result.gap);
    }
    return result.derive(String(call.tag.start));
  }

  private getAdapterMember(name: string): Value {
    const { world, relations } = this.around;
    const members = byName<Callable>({
      type: () => plain(world.project.adapter),
      quote: ({ args }) => quoteName(toText(args[0]), world.project.dialect),
      dispatch: (call) =>
        this.macros.dispatch(toName(argument(call, 0, 'macro_name')), asName(argument(call, 1, 'macro_namespace'))),
      get_relation: (call) => this.findBuilt(this.nameRelation(call), call),
      get_columns_in_relation: (call) => {
        const relation = argument(call, 0, 'relation');
        if (this.isOwn(relation)) return [relations.createColumn(plain(OTHER_COLUMNS), call)];
        return relations.listColumns(relation, call);
      },
    });
    return members.get(name) ?? unknown(this.interpreter, `only the warehouse can answer adapter.${name}`);
  }

  private createApi(): Value {
    const column: Callable = (call) => this.around.relations.createColumn(toText(call.args[0]), call);
    return new Dict([
      ['Relation', new Dict([['create', (call) => this.nameRelation(call)]])],
      ['Column', withMembers(column, { create: column, translate_type: ({ args }) => args[0] })],
    ]);
  }
}

const runTime = (at: Pick<Call, 'tag'>) => unknown(at, 'a name depends on the time of the run', { standIn: '1' });

const withMembers = (callable: Callable, members: Record<string, Callable>) =>
  new HostObject('', (name) => byName(members).get(name), callable);

/** A template may append to a variable's list, which must not show in the next one. */
function copy(value: Value): Value {
  if (value instanceof Dict) return new Dict(value.items().map(([key, item]) => [key, copy(item)]));
  return Array.isArray(value) ? toList(value).map(copy) : value;
}
