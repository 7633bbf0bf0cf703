/** Keeps what one new field has been given at each column of the route, so that each is worked out once. */
import { pushTo } from '../graph/catalog.js';
import type { Definition } from '../graph/extractor.js';
import type { Column, SelectStep, Shape } from '../graph/nodes.js';
import { type Counterparts, createCounterpartFinder } from '../questions/counterparts.js';
import { type Feed, listFeeds } from '../questions/feeds.js';
import { type ColumnForm, deriveName, getRelation, mayBeBirth, type NewField, type Route } from '../questions/route.js';
import { carries, findOrigins } from '../questions/walk.js';
import { type NewItem, writeItem } from './item.js';
import { type Needs, type PlannedColumn, Stop } from './needs.js';

/** The last of the columns that one item gives. Only there can another item follow. */
export const findLastOfItem = (column: Column) =>
  column.shape.columns.findLast(({ item }) => item === column.item) ?? column;

export class Supplier {
  readonly counterparts: Counterparts;
  readonly supplied = new Map<Column, PlannedColumn | Stop>();
  /** Writers that cannot be given the field, of tables that are to have it all the same. */
  readonly unfilled: { writer: Definition; stop: Stop }[] = [];
  private readonly made = new Map<Shape, [sources: unknown[], PlannedColumn][]>();

  constructor(
    readonly route: Route,
    readonly field: NewField,
    readonly needs: Needs,
    /** Finds or makes a column's counterpart, or throws a `Stop`. */
    private readonly provide: (supplier: Supplier, column: Column) => PlannedColumn,
  ) {
    this.counterparts = createCounterpartFinder(route, field);
  }

  supply(column: Column): PlannedColumn | Stop {
    const known = this.supplied.get(column);
    if (known) return known;
    // A table that is filled from itself is given the column once.
    this.supplied.set(column, { name: this.chooseName(column), column });
    try {
      this.supplied.set(column, this.provide(this, column));
    } catch (stop) {
      if (!(stop instanceof Stop)) throw stop;
      this.supplied.set(column, stop);
    }
    return this.supplied.get(column) as PlannedColumn | Stop;
  }

  /** The counterpart that a column is given, unless it had one. */
  findGain(column: Column): PlannedColumn | undefined {
    const counterpart = this.supplied.get(column);
    return counterpart && !(counterpart instanceof Stop) && counterpart.after ? counterpart : undefined;
  }

  /** The counterpart of a column that another, `by`, is fed from. What stops the one stops the other. */
  take(from: Column, by: Column): PlannedColumn {
    const counterpart = this.supply(from);
    if (!(counterpart instanceof Stop)) return counterpart;
    if (getRelation(counterpart.column) === getRelation(by)) throw counterpart;
    const [reader, input] = [getRelation(by).name, getRelation(from).name];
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

  getForm(column: Column): ColumnForm {
    return this.field.getForm(getRelation(column));
  }

  /** The column of another relation that it is taken from, or itself where it is born. */
  findOrigin(column: Column): Column {
    return [...findOrigins(column, carries)].find((each) => this.route.columns.has(each)) ?? column;
  }

  formBefore(column: Column): ColumnForm {
    return this.getForm(this.findOrigin(column));
  }

  /** The name of a column's counterpart, given the column that feeds it and that one's counterpart. */
  chooseName(column: Column, source?: { from: Column; counterpart: PlannedColumn }): string {
    const { name } = this.getForm(column);
    const asked: [string, string] = [this.route.like, name];
    if (!source || this.route.entity.includes(column)) return deriveName(column.name, [asked]);
    if (mayBeBirth(this.route, column) || this.formBefore(column).name !== name) return name;
    if (column.key === source.from.key) return source.counterpart.name;
    return deriveName(column.name, [asked, [source.from.name, source.counterpart.name]]);
  }

  /** Notes a step's new column. */
  gain(counterpart: PlannedColumn): PlannedColumn {
    if (counterpart.after) pushTo(this.needs.gains, counterpart.column.shape, counterpart);
    return counterpart;
  }

  insert(step: SelectStep, column: Column, added: NewItem): PlannedColumn {
    const { name, reads } = added;
    const item = writeItem(step, column, { ...added, type: this.getForm(column).type });
    if (!item) throw new Stop(column, 'edit', `${column.name} is written in a way that cannot be copied for ${name}.`);
    return this.gain({ name, column, after: findLastOfItem(column), item, key: reads });
  }

  /** Two copies of the precedent in one step share a counterpart, where the counterparts that they are made from are the same. */
  share(column: Column, sources: unknown[], make: () => PlannedColumn): PlannedColumn {
    const isSame = (other: unknown[]) =>
      other.length === sources.length && other.every((each, at) => each === sources[at]);
    const known = this.made.get(column.shape)?.find(([other]) => isSame(other));
    const counterpart = known?.[1] ?? make();
    if (!known) pushTo(this.made, column.shape, [sources, counterpart]);
    return counterpart;
  }
}
