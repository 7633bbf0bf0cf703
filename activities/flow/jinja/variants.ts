/** Renders a template once for each way through the branches that depend on the run. */
import type { Sql } from '../source/pieces.js';
import type { Place, Unknown } from '../source/place.js';
import { LimitError, withBudget } from './budget.js';
import { type Host, Interpreter } from './interpreter.js';
import { toSql } from './sql.js';
import type { Statement } from './syntax.js';
import type { Text } from './text.js';
import { toText, type Value } from './values.js';

const MAX_RENDERINGS = 24;

/** The template stops the build on purpose, so this way through it gives no query. */
export class RaisedError extends Error {}

export interface Rendered {
  /** The first has every test of the run false. Empty if the template gives no SQL. */
  variants: Sql[];
  unknowns: Unknown[];
  /** The branches of its own file that no variant takes. */
  switchedOff: Place[];
}

/** A clause for a template that went past a bound. Any other error is thrown on. */
export function explainLimit(error: unknown): string {
  if (error instanceof RangeError) return 'the template is nested too deeply';
  if (error instanceof LimitError) return error.message;
  throw error;
}

/** `provide` gives the tool's names, afresh for each rendering since a template may change what they hold. */
export function renderVariants(
  body: Statement[],
  own: Place,
  provide: (interpreter: Interpreter, report: (unknown: Unknown) => void) => (name: string) => Value,
): Rendered {
  let interpreter: Interpreter | undefined;
  const render = (way: Way) => {
    interpreter = new Interpreter({ ...way, lookUp: (name) => lookUp(name) }, own);
    const lookUp = provide(interpreter, way.report);
    return toText(interpreter.render(body));
  };
  return followWays(own, render, () => interpreter?.tag ?? own);
}

/** What a rendering, in any language, asks of the way that it is on. */
export type Way = Required<Omit<Host, 'lookUp'>>;

/** Calls `render` once for each way. `findTag` says where it has got to when it stops. */
export function followWays(own: Place, render: (way: Way) => Text, findTag = () => own): Rendered {
  const variants = new Map<string, Sql>();
  const unknowns = new Map<string, Unknown>();
  const branches = new Map<Place, boolean>();
  const raised: Unknown[] = [];
  // Each way is the tests that are true on it. A test that is met for the first time adds the way on which it is too.
  const ways = new Map<string, string[]>([['', []]]);
  const met = new Set<string>();
  const report = (unknown: Unknown) => void unknowns.set(`${unknown.place.start} ${unknown.cause}`, unknown);

  const follow = (way: string[]): boolean => {
    const host: Way = {
      report,
      visit: (branch, taken) => branches.set(branch, taken || Boolean(branches.get(branch))),
      decide: (key, site) => {
        if (way.includes(key)) return true;
        if (met.size < met.add(`${key} ${site.path} ${site.start}`).size) {
          const next = [...way, key].sort();
          ways.set(next.join('\n'), next);
        }
        return false;
      },
    };
    try {
      const { sql, unknowns } = toSql(render(host), own);
      const words = sql.text.replace(/\s+/g, ' ').trim();
      if (words && !variants.has(words)) variants.set(words, sql);
      unknowns.forEach(report);
    } catch (error) {
      if (!(error instanceof RaisedError)) {
        report({ place: findTag(), cause: explainLimit(error) });
        return false;
      }
      raised.push({ place: findTag(), cause: error.message });
    }
    return true;
  };

  withBudget(() => {
    let count = 0;
    for (const way of ways.values()) {
      if (++count > MAX_RENDERINGS) {
        return report({ place: own, cause: 'the template has too many branches that depend on the run' });
      }
      if (!follow(way)) return;
    }
  });
  if (!variants.size && !unknowns.size) report(raised[0] ?? { place: own, cause: 'the template gives no SQL' });
  const switchedOff = [...branches].flatMap(([place, taken]) => (taken ? [] : [place]));
  return { variants: [...variants.values()], unknowns: [...unknowns.values()], switchedOff };
}
