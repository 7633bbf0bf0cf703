/** Keeps what one new field has been given at each column of the route, so that each is worked out once. */
import { pushTo } from '../catalog.js';
import type { Definition } from '../extractor.js';
import { type Feed, listFeeds } from '../feeds.js';
import type { Column, SelectStep, Shape } from '../graph.js';
import { type Form, mayBeBirth, type NewField, nameBeside, type Route, relationOf } from '../route.js';
import { type Twins, twinFinder } from '../twins.js';
import { carries, findOrigins } from '../walk.js';
import { type NewItem, writeItem } from './item.js';
import { type Needs, Stop, type Twin } from './needs.js';

/** The last of the columns that one item gives. Only there can another item follow. */
export const lastOfItem = (column: Column) =>
  column.shape.columns.findLast(({ item }) => item === column.item) ?? column;

export class Supplier {
  readonly twins: Twins;
  readonly supplied = new Map<Column, Twin | Stop>();
  /** Writers that cannot be given the field, of tables that are to have it all the same. */
  readonly unfilled: { writer: Definition; stop: Stop }[] = [];
  private readonly made = new Map<Shape, [sources: unknown[], Twin][]>();

  constructor(
    readonly route: Route,
    readonly field: NewField,
    readonly needs: Needs,
    /** Finds or makes a column's twin, or throws a `Stop`. */
    private readonly provide: (supplier: Supplier, column: Column) => Twin,
  ) {
    this.twins = twinFinder(route, field);
  }

  supply(column: Column): Twin | Stop {
    const known = this.supplied.get(column);
    if (known) return known;
    // A table that is filled from itself is given the column once.
    this.supplied.set(column, { name: this.nameAt(column), column });
    try {
      this.supplied.set(column, this.provide(this, column));
    } catch (stop) {
      if (!(stop instanceof Stop)) throw stop;
      this.supplied.set(column, stop);
    }
    return this.supplied.get(column) as Twin | Stop;
  }

  /** The twin that a column is given, unless it had one. */
  gainAt(column: Column): Twin | undefined {
    const twin = this.supplied.get(column);
    return twin && !(twin instanceof Stop) && twin.after ? twin : undefined;
  }

  /** The twin of a column that another, `by`, is fed from. What stops the one stops the other. */
  take(from: Column, by: Column): Twin {
    const twin = this.supply(from);
    if (!(twin instanceof Stop)) return twin;
    if (relationOf(twin.column) === relationOf(by)) throw twin;
    const [reader, input] = [relationOf(by).name, relationOf(from).name];
    const reason = `${reader} takes ${from.name} from ${input}, which does not have ${this.field.name} yet.`;
    throw new Stop(by, 'waits', reason);
  }

  isCarried(column: Column): boolean {
    return this.route.columns.has(column) || this.supplied.has(column);
  }

  /** Those that bring a column the precedent. */
  listFeeds(column: Column): Feed[] {
    return listFeeds(column, carries).filter(({ from }) => this.isCarried(from));
  }

  formAt(column: Column): Form {
    return this.field.formIn(relationOf(column));
  }

  /** The column of another relation that it is taken from, or itself where it is born. */
  findOrigin(column: Column): Column {
    return [...findOrigins(column, carries)].find((each) => this.route.columns.has(each)) ?? column;
  }

  formBefore(column: Column): Form {
    return this.formAt(this.findOrigin(column));
  }

  /** The name of a column's twin, given the column that feeds it and that one's twin. */
  nameAt(column: Column, source?: { from: Column; twin: Twin }): string {
    const { name } = this.formAt(column);
    const asked: [string, string] = [this.route.like, name];
    if (!source || this.route.entity.includes(column)) return nameBeside(column.name, [asked]);
    if (mayBeBirth(this.route, column) || this.formBefore(column).name !== name) return name;
    if (column.key === source.from.key) return source.twin.name;
    return nameBeside(column.name, [asked, [source.from.name, source.twin.name]]);
  }

  /** Notes a step's new column. */
  gain(twin: Twin): Twin {
    if (twin.after) pushTo(this.needs.gains, twin.column.shape, twin);
    return twin;
  }

  insert(step: SelectStep, column: Column, added: NewItem): Twin {
    const { name, reads } = added;
    const item = writeItem(step, column, { ...added, type: this.formAt(column).type });
    if (!item) throw new Stop(column, 'edit', `${column.name} is written in a way that cannot be copied for ${name}.`);
    return this.gain({ name, column, after: lastOfItem(column), item, key: reads });
  }

  /** Two copies of the precedent in one step share a twin, where the twins that they are made from are the same. */
  share(column: Column, sources: unknown[], make: () => Twin): Twin {
    const isSame = (other: unknown[]) =>
      other.length === sources.length && other.every((each, at) => each === sources[at]);
    const known = this.made.get(column.shape)?.find(([other]) => isSame(other));
    const twin = known?.[1] ?? make();
    if (!known) pushTo(this.made, column.shape, [sources, twin]);
    return twin;
  }
}
