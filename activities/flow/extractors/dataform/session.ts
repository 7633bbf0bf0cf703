/** Runs a project's definitions, as `dataform compile` would, and gathers the actions that they declare. */
import { posix } from 'node:path';
import { quoteFile } from '../../formats/sql-text.js';
import { createGlobals, getMember, makeObject } from '../../javascript/builtins.js';
import { JavaScript } from '../../javascript/interpreter.js';
import { Scope } from '../../javascript/scope.js';
import { withBudget } from '../../jinja/budget.js';
import { concat, plain, Text } from '../../jinja/text.js';
import {
  type Call,
  type Callable,
  Dict,
  fromJson,
  HostObject,
  Opaque,
  unknown,
  type Value,
} from '../../jinja/values.js';
import { explainLimit, RaisedError, type Way } from '../../jinja/variants.js';
import { makePlace, type Place, type Span, type TextFile, type Unknown } from '../../source/place.js';
import type { Project } from './projects.js';
import { parseProgram, parseSqlx, type Segment, type Sqlx } from './sqlx.js';

/** A table, a view, a declaration, an assertion, an operation or a unit test. */
export interface Action {
  file: TextFile;
  place: Place;
  config: Dict;
  /** Each is SQL, a list of statements, or a function that gives either for a context. */
  sql: Partial<Record<Block, Value[]>>;
  /** For a unit test: the rows that it gives to each input, and those that it expects. */
  fixtures: { input?: Text[]; span: Span }[];
}

export type Block = 'query' | 'pre_operations' | 'post_operations' | 'incremental_where';

const BLOCKS = new Map<string, Block>([
  ['query', 'query'],
  ['queries', 'query'],
  ['preOps', 'pre_operations'],
  ['postOps', 'post_operations'],
  ['where', 'incremental_where'],
]);

const CONTEXT = ['ref', 'resolve', 'self', 'name', 'schema', 'database', 'when', 'incremental'];

const measure = (segments: Segment[]): Span => ({ start: segments[0]?.start ?? 0, end: segments.at(-1)?.end ?? 0 });

export class Session {
  readonly actions: Action[] = [];
  readonly unknowns: Unknown[] = [];
  readonly script: JavaScript;
  /** The files that have been run. */
  readonly loaded = new Map<string, Dict>();
  private readonly globals = createGlobals();
  /** The file in `definitions/` that is being run. */
  private running?: TextFile;

  /** There is one list of actions, so a test that only a run can answer is not followed both ways. */
  private readonly way: Way = {
    report: (each) => this.unknowns.push(each),
    visit: () => undefined,
    decide: (_, place) => {
      this.unknowns.push({ place, cause: 'what it declares depends on a value that only a run has' });
      return true;
    },
  };

  constructor(private readonly project: Project) {
    const nowhere = { repo: '', path: '', start: 0, end: 0 };
    this.script = new JavaScript(this.way, nowhere, (name, place) => this.lookUp(name, place));
    const settings = Object.entries(project.settings).flatMap(([key, value]) =>
      value ? [[key, plain(value)] as const] : [],
    );
    const vars = new Dict(project.variables.map(([name, value]) => [name, plain(value)]));
    const api = { publish: 'table', declare: 'declaration', assert: 'assertion', operate: 'operations' };
    const functions = Object.entries(api).map(([name, type]): [string, Value] => [
      name,
      (call) => this.declare(type, call),
    ]);
    for (const [name, value] of functions) this.globals.set(name, value);
    const projectConfig = makeObject({ ...Object.fromEntries(settings), vars });
    this.globals.set('dataform', new Dict([...functions, ['projectConfig', projectConfig]]));
    this.globals.set('global', new HostObject('global', (name) => this.globals.get(name)));
    for (const file of project.files.values()) {
      if (file.path.endsWith('.sqlx')) this.attempt(file, () => this.declareSqlx(file, parseSqlx(file.text)));
      else if (file.path.startsWith(`${project.folder}definitions/`) && file.path.endsWith('.js'))
        this.attempt(file, () => this.load(file));
    }
  }

  private attempt(file: TextFile, work: () => void): void {
    const place = makePlace(file, 0);
    this.running = file;
    Object.assign(this.script, { own: place, tag: place });
    try {
      withBudget(work);
    } catch (error) {
      const isStated = error instanceof RaisedError || error instanceof SyntaxError;
      const cause =
        error instanceof SyntaxError
          ? `it does not parse: ${error.message}`
          : isStated
            ? error.message
            : explainLimit(error);
      this.unknowns.push({ place, cause });
    }
    this.running = undefined;
  }

  /** Each file at the top of `includes/` is a global of its name. */
  private lookUp(name: string, place: Place): Value {
    if (this.globals.has(name)) return this.globals.get(name);
    if (name === 'require') return (call) => this.require(place.path, call);
    const included = this.project.files.get(`${this.project.folder}includes/${name}.js`);
    return included ? this.include(included, place) : unknown({ tag: place }, `${name} is not defined`);
  }

  private require(from: string, call: Call): Value {
    const asked = call.args[0] instanceof Text ? call.args[0].value : '';
    const stem = posix.join(asked.startsWith('.') ? posix.dirname(from) : this.project.folder, asked);
    const [file] = [stem, `${stem}.js`, posix.join(stem, 'index.js')].flatMap(
      (path) => this.project.files.get(path) ?? [],
    );
    return file ? this.include(file, call.tag) : unknown(call, `the package ${asked} is not installed`);
  }

  private include(file: TextFile, tag: Place): Value {
    try {
      return file.path.endsWith('.json') ? fromJson(JSON.parse(file.text)) : this.load(file);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      const cause = `${file.path} does not parse`;
      this.unknowns.push({ place: makePlace(file, 0), cause });
      return unknown({ tag }, cause);
    }
  }

  private load(file: TextFile): Value {
    const known = this.loaded.get(file.path);
    if (known) return known.get('exports');
    const { body } = parseProgram(file.text);
    const [scope, module] = [new Scope(file), makeObject({ exports: new Dict() })];
    this.loaded.set(file.path, module);
    scope.declare('module', module);
    scope.declare('exports', module.get('exports'));
    this.script.run(body, scope);
    return module.get('exports');
  }

  /** `publish("name", { … }).query(…)` and its like. Any other method sets the setting of its name. */
  private declare(type: string, { args, tag }: Call): Value {
    const config = makeObject({ type: plain(type) });
    const file = this.project.files.get(tag.path) as TextFile;
    const action: Action = { file, place: { ...tag, end: tag.start }, config, sql: {}, fixtures: [] };
    const addSql = (block: Block, sql: Value) => {
      action.sql[block] = [...(action.sql[block] ?? []), sql];
    };
    const configure = (given: Value) => {
      if (given instanceof Dict) for (const [key, value] of given.items()) config.set(key, value);
      else if (given instanceof Opaque) this.unknowns.push(given.gap);
      else if (given) addSql('query', given);
    };
    if (!(args[0] instanceof Dict)) config.set('name', args[0]);
    args.slice(Number(config.has('name'))).forEach(configure);
    if (this.running) this.actions.push(action);
    const builder: HostObject = new HostObject('action', (method) => ({ args: [given] }) => {
      const block = BLOCKS.get(method);
      if (block) addSql(block, given);
      else if (method === 'config') configure(given);
      else config.set(method, given);
      return builder;
    });
    return builder;
  }

  private declareSqlx(file: TextFile, { config: written, scripts, body, blocks }: Sqlx): void {
    const config = makeObject({ name: plain(posix.basename(file.path, '.sqlx')), type: plain('operations') });
    const given = written && this.script.evaluate(written, new Scope(file));
    for (const [key, value] of given instanceof Dict ? given.items() : []) config.set(key, value);
    const render =
      (segments: Segment[]): Callable =>
      ({ args: [context] }) => {
        const scope = new Scope(file);
        scope.declare('ctx', context);
        for (const name of CONTEXT) scope.declare(name, getMember(context, plain(name)));
        for (const script of scripts) this.script.run(script.body, scope);
        return concat(
          segments.map(({ expression, ...span }) =>
            expression
              ? this.script.interpolate(expression, scope, makePlace(file, span.start, span.end))
              : quoteFile(file, span),
          ),
        );
      };
    const fixtures = [{ span: measure(body.slice(-1)) }];
    const action: Action = { file, place: makePlace(file, 0), config, sql: { query: [render(body)] }, fixtures };
    for (const { head, segments } of blocks) {
      const input = Array.from(head.matchAll(/"([^"]*)"/g), ([, name = '']) => plain(name));
      if (input.length) action.fixtures.push({ input, span: measure(segments) });
      else action.sql[head as Block] = [...(action.sql[head as Block] ?? []), render(segments)];
    }
    this.loaded.set(file.path, config);
    this.actions.push(action);
  }
}
