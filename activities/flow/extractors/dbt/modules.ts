/** The functions of dbt's context that know nothing of the project. */
import { createContext, Script } from 'node:vm';
import { parse as parseYaml } from 'yaml';
import { LimitError, spend } from '../../jinja/budget.js';
import { GLOBALS } from '../../jinja/filters.js';
import { substitute } from '../../jinja/operators.js';
import { plain, type Text } from '../../jinja/text.js';
import {
  argument,
  byName,
  type Call,
  type Callable,
  findOpaque,
  fromJson,
  HostObject,
  represent,
  toName,
  toText,
  unknown,
  type Value,
} from '../../jinja/values.js';
import { RaisedError } from '../../jinja/variants.js';

const PATTERN_TIMEOUT_MS = 1000;
const STEPS_A_MILLISECOND = 2000;
const FLAGS = byName({ I: 2, IGNORECASE: 2, M: 8, MULTILINE: 8, S: 16, DOTALL: 16 });

const callWork = new Script('work()');
let timed: { work?: () => Value } | undefined;

/** A pattern can backtrack for ever, and only a script's timeout interrupts it. No text of the user's is the script. */
function runTimed(work: () => Value): Value {
  const started = performance.now();
  timed ??= createContext({});
  timed.work = work;
  try {
    return callWork.runInContext(timed, { timeout: PATTERN_TIMEOUT_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new LimitError('a regular expression in the template takes too long');
  } finally {
    timed.work = undefined;
    spend((performance.now() - started) * STEPS_A_MILLISECOND);
  }
}

function toMatch(match: RegExpMatchArray | undefined): Value {
  if (!match) return null;
  const group: Callable = ({ args: [key = 0] }) =>
    fromJson(typeof key === 'number' ? match[key] : match.groups?.[toName(key)]);
  const methods = byName<Value>({ group, groups: () => fromJson(match.slice(1)) });
  return new HostObject(match[0], (name) => (/^\d+$/.test(name) ? fromJson(match[Number(name)]) : methods.get(name)));
}

const findFirst = (pattern: RegExp, text: Text) => toMatch(text.value.matchAll(pattern).next().value);

/** Each with the position of its text among its arguments, and what it makes of the pattern's source. */
const PATTERN_FUNCTIONS = byName<[number, string, (pattern: RegExp, text: Text, call: Call) => Value]>({
  search: [1, '%', findFirst],
  match: [1, '^(?:%)', findFirst],
  fullmatch: [1, '^(?:%)$', findFirst],
  findall: [
    1,
    '%',
    (pattern, text) => fromJson([...text.value.matchAll(pattern)].map((m) => (m.length > 2 ? m.slice(1) : m.at(-1)))),
  ],
  split: [1, '%', (pattern, text) => fromJson(text.value.split(pattern))],
  sub: [
    2,
    '%',
    (pattern, text, { args }) =>
      substitute(text, pattern, (match) =>
        toName(args[1]).replace(/\\(\d)|\\g<(\d+)>/g, (_, short, long) => match[Number(short ?? long)] ?? ''),
      ),
  ],
});

export function getPatternFunction(name: string): Value {
  const entry = PATTERN_FUNCTIONS.get(name);
  if (!entry) return FLAGS.get(name);
  const [position, frame, apply] = entry;
  return (call) => {
    const text = toText(argument(call, position, 'string'));
    const opaque = findOpaque(text) ?? findOpaque(call.args[0]);
    if (opaque) return opaque.derive(name);
    const written = toName(argument(call, 0, 'pattern'));
    const bits = Number(toName(argument(call, position * 2, 'flags'))) | (written.startsWith('(?i)') ? 2 : 0);
    const source = frame.replace('%', () => written.replace(/^\(\?i\)/, '').replaceAll('(?P<', '(?<'));
    try {
      const pattern = new RegExp(source, `g${bits & 2 ? 'i' : ''}${bits & 8 ? 'm' : ''}${bits & 16 ? 's' : ''}`);
      return runTimed(() => apply(pattern, text, call));
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      return unknown(call, 'a regular expression uses syntax that only Python has');
    }
  };
}

const parsing =
  (parse: (text: string) => unknown): Callable =>
  (call) => {
    const opaque = findOpaque(call.args[0]);
    if (opaque) return opaque;
    const text = toName(call.args[0]);
    spend(text.length);
    let parsed: unknown;
    try {
      parsed = parse(text);
    } catch {
      return argument(call, 1, 'default') ?? null;
    }
    return fromJson(parsed);
  };

const silent: Callable = () => plain('');

const raise: Callable = ({ args }) => {
  throw new RaisedError(`the template raises the error "${toName(args[0]).slice(0, 200).replace(/\s+/g, ' ').trim()}"`);
};

export const PURE_NAMES = byName<Value>({
  log: silent,
  print: silent,
  debug: silent,
  tojson: ({ args }) => represent(args[0], true),
  toyaml: ({ args }) => represent(args[0], true),
  fromjson: parsing(JSON.parse),
  fromyaml: parsing((text) => parseYaml(text, { logLevel: 'error' })),
  set_strict: GLOBALS.get('set'),
  zip_strict: GLOBALS.get('zip'),
  exceptions: new HostObject('', (name) => (name === 'warn' ? silent : raise)),
});
