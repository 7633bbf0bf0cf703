import { byName, HostObject, type Value } from './values.js';

const LOOP = byName<(items: Value[], index: number) => Value>({
  index: (_, index) => index + 1,
  index0: (_, index) => index,
  revindex: (items, index) => items.length - index,
  revindex0: (items, index) => items.length - index - 1,
  first: (_, index) => index === 0,
  last: (items, index) => index === items.length - 1,
  length: (items) => items.length,
  previtem: (items, index) => items[index - 1],
  nextitem: (items, index) => items[index + 1],
  cycle: (_, index) => (call) => call.args[index % call.args.length],
});

/** The variables of a template, a macro's call or one turn of a loop. */
export class Scope extends Map<string, Value> {
  constructor(private readonly outer?: Scope) {
    super();
  }

  /** The innermost scope that sets a name. */
  find(name: string): Scope | undefined {
    return this.has(name) ? this : this.outer?.find(name);
  }

  setLoop(items: Value[], index: number): this {
    return this.set('loop', new HostObject('', (name) => LOOP.get(name)?.(items, index)));
  }
}
