/** Turns the statements of a model or an audit into SQL: its Jinja first, and then its `@` macros. */
import { leaveGap, locateText } from '../../formats/sql-text.js';
import { GLOBALS } from '../../jinja/filters.js';
import { Interpreter } from '../../jinja/interpreter.js';
import { tryTemplate } from '../../jinja/parse.js';
import { Scope } from '../../jinja/scope.js';
import type { Statement } from '../../jinja/syntax.js';
import { concat, plain, type Text } from '../../jinja/text.js';
import { type Callable, toName, toText, unknown, type Value } from '../../jinja/values.js';
import { followWays, type Rendered, type Way } from '../../jinja/variants.js';
import type { Place, TextFile } from '../../source/place.js';
import type { MacroCall } from './builtin-macros.js';
import { Expander, RUN_VARIABLE, type Variables } from './macros.js';
import { listItems, unquote } from './syntax.js';

export interface Template {
  file: TextFile;
  place: Place;
  variables: Variables;
  /** The Jinja macros of the project. */
  macros: Statement[];
  /** Its `@DEF`s, which come before any statement. */
  definitions: Text[];
}

const JINJA = /^(jinja_(?:query|statement)_begin;)([\s\S]*?)(?:jinja_end)?$/i;

export const isDefinition = ({ value }: Text) => /^@def\(/i.test(value);

function toJinja(text: Text): Value {
  if (text.value.startsWith('[')) return listItems(text).map(toJinja);
  if (/^(true|false)$/i.test(text.value)) return /^t/i.test(text.value);
  return /^-?[\d.]+$/.test(text.value) ? Number(text.value) : unquote(text);
}

function renderJinja({ file, place, macros }: Template, statement: Text, variables: Variables, way: Way): Text {
  const [, opening, source] = JINJA.exec(statement.value) ?? [];
  if (opening === undefined || source === undefined) return statement;
  // With spaces before it, the template's offsets are the file's.
  const end = (locateText(statement)?.start ?? 0) + opening.length + source.length;
  const { content, fault } = tryTemplate(source.padStart(end), place, file);
  if (fault) return leaveGap(fault);
  const readVariable: Callable = (call) => {
    const name = toName(call.args[0]).toLowerCase();
    const value = variables.get(name);
    return value
      ? toJinja(value)
      : (call.args[1] ?? unknown(call, `the variable ${name} is not set in the project's YAML`));
  };
  const lookUp = (name: string): Value => {
    const value = variables.get(name);
    if (name === 'var' || name === 'blueprint_var') return readVariable;
    if (name === 'gateway') return (call) => unknown(call, 'the gateway is set by the run', { setting: true });
    if (RUN_VARIABLE.test(name)) return unknown({ tag: place }, `${name} is set by the run`, { standIn: '0' });
    return value ? toJinja(value) : GLOBALS.get(name);
  };
  const [interpreter, scope] = [new Interpreter({ ...way, lookUp }, place), new Scope()];
  interpreter.render(macros, scope);
  return toText(interpreter.render(content, new Scope(scope)));
}

export function renderStatements(
  template: Template,
  statements: Text[],
  listColumns?: MacroCall['listColumns'],
): Rendered {
  return followWays(template.place, (way) => {
    const expander = new Expander(way, template.place, new Map(template.variables), listColumns);
    for (const definition of template.definitions) expander.expand(definition);
    const rendered = statements.map((each) => expander.expand(renderJinja(template, each, expander.variables, way)));
    return concat(rendered, '\n;\n');
  });
}

/** A property with its variables filled in. It has one value, so any condition in it is taken not to hold. */
export function expandProperty(
  { place, variables }: Pick<Template, 'place' | 'variables'>,
  text: Text | undefined,
): Text {
  const way: Way = { decide: () => false, visit: () => undefined, report: () => undefined };
  return text?.value.includes('@') ? new Expander(way, place, new Map(variables)).expand(text) : (text ?? plain(''));
}
