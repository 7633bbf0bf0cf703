import type { Value } from '../jinja/values.js';
import type { TextFile } from '../source/place.js';

/** The variables of one block. */
export class Scope {
  private readonly values = new Map<string, Value>();

  constructor(
    /** The file that the block stands in. */
    readonly file: TextFile,
    private readonly outer?: Scope,
    /** It is a function's or a file's own, where `var` declares. */
    private readonly isFunction = !outer,
  ) {}

  enter(isFunction = false): Scope {
    return new Scope(this.file, this, isFunction);
  }

  copy(): Scope {
    const copy = new Scope(this.file, this.outer, this.isFunction);
    for (const [name, value] of this.values) copy.values.set(name, value);
    return copy;
  }

  /** The variables of the nearest block that has this one. */
  find(name: string): Map<string, Value> | undefined {
    return this.values.has(name) ? this.values : this.outer?.find(name);
  }

  declare(name: string, value: Value, isVar = false): void {
    if (isVar && !this.isFunction) this.outer?.declare(name, value, true);
    else this.values.set(name, value);
  }

  assign(name: string, value: Value): void {
    if (this.values.has(name) || !this.outer) this.values.set(name, value);
    else this.outer.assign(name, value);
  }
}
