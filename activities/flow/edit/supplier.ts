/** Works out what each step of the route needs, so that one new field stands wherever its precedent does. */
import { camelCase } from 'change-case';
import { type Column, isOpen, knownColumns, type Relation, type SelectStep, type Shape, type Step } from '../graph.js';
import { type Form, keyFinder, type NewField, nameBeside, type Route, relationOf, twinFinder } from '../route.js';
import { readStatement } from '../sql/read-statement.js';
import type { Name } from '../sql/syntax.js';
import { filledByPosition } from '../sql/write.js';
import { carries, findOrigins } from '../walk.js';
import { findOwnKey, type Insertion, type NewItem, writeItem } from './select.js';

/** Why a field cannot be carried past a column. It needs a `judgement`, or `waits` for a place upstream, or an `edit` that code cannot make. */
export class Stop {
  constructor(
    readonly column: Column,
    readonly needs: 'judgement' | 'waits' | 'edit',
    readonly reason: string,
  ) {}
}

/** The field's column in one shape. */
interface Twin {
  name: string;
  /** The column that it is to follow. Absent if it is there already. */
  after?: Column;
  /** Its own item, which may still move. */
  insertion?: Insertion;
}

/** What the fields need, gathered over all of them. */
export interface Needs {
  items: Map<SelectStep, Insertion[]>;
  /** New entries in a list of names. */
  names: { step: Step; after: Name; name: string }[];
  /** The relations' new columns. */
  columns: { column: Column; form: Form; isLast: boolean }[];
}

/** An expression that is one SQL value, and nothing else. */
export function isSqlValue(expression: string, { owner }: Step): boolean {
  const [write, ...more] = readStatement(`select ${expression}`, owner.statement.dialect).writes;
  const query = write?.query.kind === 'select' && !more.length ? write.query : undefined;
  const isBare =
    query?.items.length === 1 &&
    !query.items[0]?.alias &&
    !query.items[0]?.star &&
    !query.sources.length &&
    !query.conditions.length;
  return isBare && !/;|--|\/\*|\{[{%#]|\$\{|[#\r\n]/.test(expression);
}

const lastOfItem = (column: Column) => column.shape.columns.findLast(({ item }) => item === column.item) ?? column;

export class Supplier {
  readonly twinOf: ReturnType<typeof twinFinder>;
  readonly supplied = new Map<Column, Twin | Stop>();
  private readonly groupsByKey: ReturnType<typeof keyFinder>;

  constructor(
    private readonly route: Route,
    readonly field: NewField,
    private readonly needs: Needs,
    private readonly refused: Map<Relation, Stop>,
  ) {
    this.twinOf = twinFinder(route, field);
    this.groupsByKey = keyFinder(route);
  }

  supply(column: Column): Twin | Stop {
    const known = this.supplied.get(column);
    if (known) return known;
    // A table that is filled from itself is given the column once.
    this.supplied.set(column, { name: this.nameAt(column) });
    const twin = this.twinOf(column);
    const refusal = column.shape.relation && this.refused.get(column.shape.relation);
    try {
      this.supplied.set(column, twin ? { name: twin.name } : (refusal ?? this.make(column)));
    } catch (stop) {
      if (!(stop instanceof Stop)) throw stop;
      this.supplied.set(column, stop);
    }
    return this.supplied.get(column) as Twin | Stop;
  }

  private take(from: Column, by: Column): Twin {
    const twin = this.supply(from);
    if (!(twin instanceof Stop)) return twin;
    const upstream = relationOf(twin.column);
    throw upstream === relationOf(by)
      ? twin
      : new Stop(
          by,
          'waits',
          `${relationOf(by).name} takes ${from.name} from ${relationOf(from).name}, which does not have ${this.field.name} yet.`,
        );
  }

  private nameAt(column: Column, from?: [Column, Twin]): string {
    const { name } = this.field.formIn(relationOf(column));
    if (!from || this.route.upstream.has(column) || this.route.entity.includes(column))
      return this.route.entity.includes(column) || !from ? nameBeside(column.name, [[this.route.like, name]]) : name;
    const before = this.field.formIn(
      relationOf([...findOrigins(column, carries)].find((each) => this.route.columns.has(each)) ?? column),
    ).name;
    if (before !== name) return name;
    return column.key === from[0].key
      ? from[1].name
      : nameBeside(column.name, [
          [this.route.like, name],
          [from[0].name, from[1].name],
        ]);
  }

  private inputsOf(column: Column): Column[] {
    return column.inputs
      .filter(
        (input) => carries(input, column) && (this.route.columns.has(input.from) || this.supplied.has(input.from)),
      )
      .map(({ from }) => from);
  }

  private make(column: Column): Twin {
    const { step, relation } = column.shape;
    const twin = relation
      ? this.inRelation(column, relation)
      : step?.kind === 'select'
        ? this.inSelect(column, step)
        : step?.kind === 'set'
          ? this.inSet(column, step)
          : this.inNames(column, step as Step & { kind: 'names' });
    if (!twin.after || !column.shape.named.has(twin.name.toLowerCase())) return twin;
    throw new Stop(
      column,
      'edit',
      `${relationOf(column).name} has a column ${twin.name} that is not the one from upstream. Give one of them another name.`,
    );
  }

  /** Has the field in a shape follow the column at an index, by moving its item if need be. */
  private place(twin: Twin, shape: Shape, index: number, column: Column): void {
    const after = shape.columns[index];
    if (twin.after === after) return;
    if (!twin.insertion || !after || after !== lastOfItem(after))
      throw new Stop(
        column,
        'edit',
        `${column.name} goes by position here, and ${this.field.name} would not stand at the same place on both sides.`,
      );
    twin.after = twin.insertion.after = after;
  }

  /** Holds a position with a null, in a query that has no value for the field. */
  private fill(shape: Shape, index: number, name: string, by: Column): void {
    const column = shape.columns[index];
    const { step } = shape;
    const [from] = column?.inputs ?? [];
    if (step?.kind === 'set' && !step.node.byName) for (const arm of step.arms) this.fill(arm, index, name, by);
    else if (
      column &&
      step?.kind === 'select' &&
      !isOpen(shape) &&
      step.node.form === 'select' &&
      column === lastOfItem(column)
    )
      this.insert(step, column, { name });
    else if (column?.item?.star && from?.from.shape.step)
      this.fill(from.from.shape, from.from.shape.columns.indexOf(from.from), name, by);
    else throw new Stop(by, 'edit', `${by.name} goes by position with values that cannot be given a null for ${name}.`);
  }

  private insert(step: SelectStep, column: Column, added: NewItem, key?: string): Twin {
    const item = writeItem(step, column, { ...added, type: this.field.formIn(step.owner.relation).type });
    if (!item)
      throw new Stop(column, 'edit', `${column.name} is written in a way that cannot be copied for ${added.name}.`);
    const insertion = { column, after: lastOfItem(column), item, key };
    this.needs.items.set(step, [...(this.needs.items.get(step) ?? []), insertion]);
    return { name: added.name, after: insertion.after, insertion };
  }

  private compute(step: SelectStep, column: Column, { name, expression }: Form): Twin {
    if (expression && isSqlValue(expression, step)) return this.insert(step, column, { name, expression });
    const how = expression ? `computed here: ${expression}` : `given its value here, as ${column.name} is`;
    throw new Stop(column, 'edit', `${name} has to be ${how.replace(/\.?$/, '.')}`);
  }

  private inSelect(column: Column, step: SelectStep): Twin {
    const form = this.field.formIn(step.owner.relation);
    const inputs = this.inputsOf(column);
    const [from] = inputs;
    const isOutput = step.owner.steps.some((each) => each.kind === 'write' && each.from === column.shape);
    const isBirth =
      this.field.startsAtEntity &&
      this.route.upstream.has(column) &&
      this.route.entity.some((each) => relationOf(each) === step.owner.relation);
    if (isBirth) return this.compute(step, column, form);
    if (!from) {
      const key = findOwnKey(step, column);
      const written = key ? step.owner.sql.text.slice(key.start, key.end) : '';
      if (!key || form.expression) return this.compute(step, column, form);
      return this.insert(step, column, {
        name: form.name,
        extracts: /[a-z][A-Z]/.test(written) ? camelCase(form.name) : form.name,
      });
    }
    const twins = inputs.map((each) => this.take(each, column));
    const twin = twins[0] as Twin;
    const { star, expression } = column.item ?? {};
    const passing = step.node.items.find(
      (item) =>
        item.star &&
        knownColumns(step.shape).some(
          (each) => each.item === item && each.inputs.some((input) => input.from.shape === from.shape),
        ),
    );
    const isHop = isOutput && !isBirth && (form.expression !== undefined || form.name !== this.formBefore(column).name);
    if (isHop && form.expression) return this.compute(step, column, form);
    if (
      !isHop &&
      (star || passing) &&
      !passing?.star?.except.some(({ text }) => text.toLowerCase() === twin.name.toLowerCase())
    ) {
      const index = from.shape.columns.indexOf(twin.after as Column);
      const before = from.shape.columns.slice(0, index + 1).reverse();
      const after = before
        .map((each) => column.shape.columns.find((own) => own.inputs.some((input) => input.from === each)))
        .find(Boolean);
      return { name: twin.name, after: twin.after && (after ?? column) };
    }
    if (!star && !expression?.plain && (expression?.aggregates || column.inputs.length > 1)) {
      throw new Stop(
        column,
        'judgement',
        `${column.name} is ${expression?.aggregates ? 'aggregated' : 'combined with other columns'} here. Decide how ${form.name} is to be.`,
      );
    }
    if (step.keys && !this.groupsByKey(step, from.shape)) {
      const does = step.node.groups ? 'groups by' : 'is distinct on';
      throw new Stop(
        column,
        'judgement',
        `${step.owner.relation.name} ${does} ${column.name} and on no key of ${relationOf(from).name}, so ${form.name} could split its rows. Add it only if it cannot.`,
      );
    }
    if (step.owner.definition.inProgram && step.owner.relation.kind === 'query')
      throw new Stop(
        column,
        'judgement',
        `A program takes ${column.name} from this query. Decide whether it needs ${form.name} too.`,
      );
    const name = isHop ? form.name : this.nameAt(column, [from, twin]);
    const same = knownColumns(column.shape)
      .map((each) => this.supplied.get(each))
      .find(
        (each) =>
          each && !(each instanceof Stop) && each.name === name && each.insertion?.column.inputs[0]?.from === from,
      );
    if (same) return same as Twin;
    const reference = column.inputs.find((input) => input.from === from)?.reference;
    const source = step.sources.find(({ shape }) => shape === from.shape);
    const mayClash = step.sources.some(
      (other) =>
        other !== source &&
        (isOpen(other.shape) ||
          other.shape.named.has(twin.name.toLowerCase()) ||
          knownColumns(other.shape).some((each) => this.route.columns.has(each))),
    );
    const qualifier =
      reference?.parts.length === 1 && inputs.length === 1 && mayClash && source?.alias
        ? `${this.aliasOf(step, source.alias)}.`
        : undefined;
    return this.insert(
      step,
      column,
      { name, reads: { name: twin.name, qualifier } },
      step.node.groups ? twin.name : undefined,
    );
  }

  aliasOf({ owner }: Step, alias: Name): string {
    const written = owner.sql.text.slice(alias.start, alias.end);
    return written.includes('.') || alias.start < 0 ? alias.text : written;
  }

  private formBefore(column: Column): Form {
    return this.field.formIn(
      relationOf([...findOrigins(column, carries)].find((each) => this.route.columns.has(each)) ?? column),
    );
  }

  private inSet(column: Column, { arms, node }: Step & { kind: 'set' }): Twin {
    const hasValue = (each: Column) => each.inputs.length > 0 || each.item?.expression.references.length !== 0;
    const twins = new Map(
      this.inputsOf(column)
        .filter(hasValue)
        .map((from) => [from.shape, this.take(from, column)]),
    );
    const all = [...twins.values()];
    const name = (twins.get(arms[0] as Shape) ?? all[0])?.name ?? this.nameAt(column);
    if (node.byName || (all.every(({ after }) => !after) && all.length === arms.length))
      return { name, after: all.some(({ after }) => after) ? column : undefined };
    if (arms.some(isOpen) && arms.some((arm) => !twins.has(arm) || !isOpen(arm))) {
      throw new Stop(
        column,
        'edit',
        `${column.name} is in a set operation whose columns are not all known, so ${name} cannot be given its position.`,
      );
    }
    const fixed = all.find(({ insertion }) => !insertion)?.after;
    const index = fixed ? fixed.shape.columns.indexOf(fixed) : column.shape.columns.indexOf(column);
    for (const arm of arms.filter((each) => !isOpen(each))) {
      const twin = twins.get(arm);
      if (twin) this.place(twin, arm, index, column);
      else this.fill(arm, index, name, column);
    }
    return { name, after: column.shape.columns[index] ?? column };
  }

  private inNames(column: Column, step: Step & { kind: 'names' }): Twin {
    const [from] = this.inputsOf(column);
    const twin = from && this.take(from, column);
    const index = twin?.after ? step.from.columns.indexOf(twin.after) : -1;
    const after = step.names[index];
    if (!from || !twin || index < 0)
      throw new Stop(column, 'edit', `${column.name} is named by its position in a list that is not known in full.`);
    const name = after ? this.nameAt(column, [from, twin]) : twin.name;
    if (after) this.needs.names.push({ step, after, name });
    return { name, after: column.shape.columns[index] };
  }

  private inRelation(column: Column, relation: Relation): Twin {
    const { shape } = column;
    const writes = this.route.flow
      .resolve(relation)
      .flatMap(({ steps }) => steps.filter((step) => step.kind === 'write'));
    const inputs = this.inputsOf(column);
    const form = this.field.formIn(relation);
    const declared = relation.lists.filter(({ role }) => role === 'declares');
    const isStored = declared.length > 0 || !writes.some(({ write }) => write.match === 'defines');
    const isLast =
      relation.kind === 'seed' ||
      declared.some(({ isHistory }) => isHistory) ||
      writes.some(({ write }) => write.match === 'position' && !write.columns.length);
    let own: Twin | undefined;
    const stored = (from?: [Column, Twin]) => ({
      name: this.nameAt(column, from),
      after: isLast ? filledByPosition(writes[0]?.write ?? {}, shape).at(-1) : column,
    });
    const fed = (step: (typeof writes)[number]) => inputs.find((each) => each.shape === step.from);
    const isConstant = (from: Column) => !from.inputs.length && !from.item?.expression.hasParameter && isStored;
    for (const step of writes.toSorted((a, b) => Number(!fed(a)) - Number(!fed(b)))) {
      const { write, owner } = step;
      const from = fed(step);
      const isPositional = write.match === 'position' && !write.columns.length;
      const isSkipped = !from || isConstant(from);
      if (owner.definition.isHistory && (!isSkipped || isPositional))
        throw new Stop(
          from ?? column,
          'edit',
          `${relation.name} is filled by a query in a migration that may have been applied. Redefine it in a new one, with ${form.name}.`,
        );
      if (isSkipped) {
        own ??= stored();
        if (isPositional && !isOpen(shape))
          this.fill(step.from, filledByPosition(write, shape).indexOf(own.after as Column), own.name, from ?? column);
        continue;
      }
      const twin = this.take(from, column);
      own ??= isStored
        ? stored([from, twin])
        : { name: twin.name, after: twin.after && (shape.columns[step.from.columns.indexOf(twin.after)] ?? column) };
      if (write.match !== 'position') continue;
      const index = twin.after ? step.from.columns.indexOf(twin.after) : -1;
      const after = write.columns[index];
      if (isPositional) this.place(twin, step.from, filledByPosition(write, shape).indexOf(own.after as Column), from);
      else if (after) this.needs.names.push({ step, after, name: own.name });
      else
        throw new Stop(from, 'edit', `${column.name} is inserted by its position in a list that is not known in full.`);
    }
    own ??= stored();
    if (own.after) this.needs.columns.push({ column, form: { ...form, name: own.name }, isLast });
    return own;
  }
}
