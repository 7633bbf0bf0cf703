/** Finds the macro that a name means: the project's, a package's, or the stand-in for one that is not installed. */
import type { Interpreter } from '../../jinja/interpreter.js';
import { parseTemplate } from '../../jinja/parse.js';
import type { Macro } from '../../jinja/syntax.js';
import { unknownResult } from '../../jinja/unknown-calls.js';
import { byName, type Callable, HostObject, type Value } from '../../jinja/values.js';
import { COLUMN_MACROS } from './column-macros.js';
import { asDict, asList, asName } from './files.js';
import type { Relations } from './relations.js';
import { FORMULAS, SHAPES } from './stand-ins.js';
import type { ProjectLookup } from './world.js';

const PARENT_ADAPTERS = byName({ redshift: 'postgres', databricks: 'spark', synapse: 'fabric', sqlserver: 'fabric' });

/** By `package.name`, each parsed when it is first used. */
function indexStandIns(table: Record<string, Record<string, string>>): Map<string, () => Macro | undefined> {
  const entries = Object.entries(table).flatMap(([home, macros]) =>
    Object.entries(macros).flatMap(([signature, body]) => {
      const opening = signature.indexOf('(');
      let macro: Macro | undefined;
      const parse = () => {
        const [parsed] = macro ? [] : parseTemplate(`{% macro _${signature.slice(opening)} %}${body}{% endmacro %}`);
        if (parsed?.type === 'macro') macro = parsed.macro;
        return macro;
      };
      const names = signature.slice(0, opening).split(' ');
      return names.map((name) => [`${home}.${name}`, parse] as const);
    }),
  );
  return new Map(entries);
}

const [shapes, formulas] = [indexStandIns(SHAPES), indexStandIns(FORMULAS)];

export class Macros {
  private readonly found = new Map<string, Value>();

  constructor(
    private readonly world: ProjectLookup,
    private readonly relations: Relations,
    private readonly interpreter: Interpreter,
    /** dbt's own functions, which may also be called as `dbt.name`. */
    private readonly findBuiltIn: (name: string) => Value,
  ) {}

  lookUp(name: string): Value {
    if (!this.found.has(name)) this.found.set(name, this.search(name));
    return this.found.get(name);
  }

  private search(name: string): Value {
    const { project } = this.world;
    if (name === project.name) return this.openPackage(name);
    const own = this.findWritten(project.name, name);
    if (own) return own;
    if (project.packages.has(name) || Object.hasOwn(FORMULAS, name)) return this.openPackage(name);
    return this.findStandIn('dbt', name) ?? this.findWritten('', name);
  }

  private openPackage(home: string): Value {
    const find = (name: string) =>
      this.findPackageMacro(home, name) ?? (home === 'dbt' ? this.findBuiltIn(name) : undefined);
    // A project and one of its macros may share a name.
    return new HostObject(home, find, this.findWritten(this.world.project.name, home));
  }

  private findPackageMacro(home: string, name: string): Callable | undefined {
    const key = `${home}.${name}`;
    // The real macro would spell out each column of the warehouse's table, and hide that it passes them all.
    const isSummarised = home !== this.world.project.name && (shapes.has(key) || COLUMN_MACROS.has(key));
    return (
      (isSummarised ? undefined : this.findWritten(home, name)) ??
      this.findStandIn(home, name.replace(/^[a-z]+__/, '')) ??
      // The macros that work across warehouses were once in dbt_utils.
      (home === 'dbt_utils' ? this.findStandIn('dbt', name) : undefined)
    );
  }

  private findWritten(home: string, name: string): Callable | undefined {
    const found = this.world.findMacro(home, name);
    return found && this.interpreter.bind(found.macro);
  }

  private findStandIn(home: string, name: string): Callable | undefined {
    const key = `${home}.${name}`;
    const [native, macro] = [COLUMN_MACROS.get(key), (shapes.get(key) ?? formulas.get(key))?.()];
    if (native) return (call) => native(call, this.relations, this.world.project.dialect);
    return macro && this.interpreter.bind(macro);
  }

  dispatch(name: string, home?: string): Callable {
    const { project } = this.world;
    const rule = asList(project.settings.get('dispatch'))
      .map(asDict)
      .find((each) => home && asName(each.get('macro_namespace')) === home);
    const homes = rule
      ? asList(rule.get('search_order')).flatMap((each) => asName(each) ?? [])
      : [project.name, home ?? ''];
    const prefixes = [project.adapter, PARENT_ADAPTERS.get(project.adapter) ?? [], 'default'].flat();
    for (const each of homes) {
      for (const prefix of prefixes) {
        const macro = this.findWritten(each, `${prefix}__${name}`);
        if (macro) return macro;
      }
    }
    const missing = `the macro ${name} has no form for ${project.adapter}`;
    return this.findStandIn(home ?? 'dbt', name) ?? ((call) => unknownResult(call, missing));
  }
}
