/** Writes queries over parcels, and keeps track of what their columns hold. */
import type { Dice } from './dice.js';

/** `id` is a copy of the parcels' key, and `code` of the precedent. */
export interface Column {
  name: string;
  holds: 'id' | 'depot' | 'code' | 'other';
}

/** A query, or what `FROM` names. */
export interface Rows {
  sql: string;
  columns: Column[];
  /** No two of its rows have the same id. */
  isUnique: boolean;
}

type Item = Column & { sql: string };

export const column = (name: string, holds: Column['holds'] = 'other'): Column => ({ name, holds });
const find = (rows: Rows, holds: Column['holds']) => rows.columns.find((each) => each.holds === holds);
export const listNames = (columns: Column[]) => columns.map(({ name }) => name).join(', ');

export class Writer {
  private count = 0;
  private ctes: string[] = [];

  constructor(
    private readonly dice: Dice,
    private readonly depots: Rows,
    private readonly letters: Rows,
  ) {}

  /** One relation's query, over some of those before it. */
  statement(inputs: Rows[]): Rows {
    this.ctes = [];
    const query = this.query(inputs, 2);
    return { ...query, sql: (this.ctes.length ? `with ${this.ctes.join(',\n')}\n` : '') + query.sql };
  }

  select(items: Item[], tail: string, isUnique: boolean, lead = 'select'): Rows {
    const gap = this.dice.pick([',\n  ', '\n  , ', ', ']);
    return { sql: `${lead}\n  ${items.map(({ sql }) => sql).join(gap)}\nfrom ${tail}`, columns: items, isUnique };
  }

  /** As many values as there are columns, from rows that have nothing to do with parcels. */
  stranger(columns: Column[]): Rows {
    const values = ['letter_id', 'office', 'l.ship_code', "'post'", 'null'];
    const items = columns.map(({ name, holds }) => {
      const value = holds === 'id' ? 'letter_id' : this.dice.pick(values);
      return { name, holds: 'other' as const, sql: `${value} as ${name}` };
    });
    return this.select(items, `${this.letters.sql} as l`, false);
  }

  rename({ name, holds }: Column): Column {
    const fresh = `c${++this.count}`;
    return column(
      holds === 'code' ? this.dice.pick([`${fresh}_ship_code`, fresh]) : this.dice.pick([fresh, `${name}_${fresh}`]),
      holds,
    );
  }

  private query(inputs: Rows[], depth: number): Rows {
    const source = this.source(inputs, depth);
    const forms = [
      () => this.list(source),
      () => this.order(this.list(source)),
      () => this.star(source),
      () => this.star(source),
      () => this.joinDepots(source),
      () => this.joinDepots(source),
      () => this.joinParcels(source, this.dice.chance(60) ? source : this.dice.pick(inputs)),
      () => this.union(source),
      () => this.union(source),
      () => this.group(source),
    ];
    return this.dice.pick(forms)();
  }

  /** A relation, a CTE or a subquery. */
  private source(inputs: Rows[], depth: number): Rows {
    if (!depth || !this.dice.chance(45)) return this.dice.pick(inputs.toReversed());
    const query = this.query(inputs, depth - 1);
    const hasList = this.dice.chance(30);
    const columns = query.columns.map((each) => (hasList && this.dice.chance(25) ? this.rename(each) : each));
    const list = hasList ? ` (${listNames(columns)})` : '';
    if (this.dice.chance(35)) {
      const sql = hasList ? `(select * from (${query.sql}) as s${list})` : `(${query.sql})`;
      return { ...query, columns, sql };
    }
    const name = `step_${++this.count}`;
    this.ctes.push(`${name}${list} as (\n${query.sql}\n)`);
    return { ...query, columns, sql: name };
  }

  private item(each: Column, qualifier: string): Item {
    const read = qualifier + each.name;
    const own = this.dice.chance(15) ? this.rename(each) : each;
    const values = [
      `cast(${read} as varchar)`,
      `${read}::varchar`,
      ...(each.holds === 'other' ? [`upper(${read})`] : []),
    ];
    const value = this.dice.chance(15) ? this.dice.pick(values) : read;
    return { ...own, sql: value === read && own === each ? read : `${value} as ${own.name}` };
  }

  private some({ columns }: Rows): Column[] {
    const kept = columns.filter(({ holds }) => !this.dice.chance(holds === 'other' ? 30 : 7));
    return this.dice.shuffle(kept.length ? kept : columns);
  }

  private list(source: Rows): Rows {
    const qualifier = this.dice.pick(['', 'a.']);
    const items = this.some(source).map((each) => this.item(each, qualifier));
    const code = find(source, 'code');
    const filter = code && this.dice.chance(20) ? `\nwhere coalesce(a.${code.name}, '') not like 'S2%'` : '';
    return this.select(items, `${source.sql} as a${filter}`, source.isUnique);
  }

  /** The id makes the order total, and the limit makes it show in the rows. */
  private order(query: Rows): Rows {
    const position = query.columns.findIndex(({ holds }) => holds === 'id') + 1;
    return position && query.isUnique ? { ...query, sql: `${query.sql}\norder by ${position} desc limit 5` } : query;
  }

  private star(source: Rows): Rows {
    const target = this.dice.pick(source.columns);
    const renamed = this.rename(target);
    const others = source.columns.filter((each) => each !== target);
    const forms: [string, Column[]][] = [
      ['', source.columns],
      [` rename (${target.name} as ${renamed.name})`, source.columns.map((each) => (each === target ? renamed : each))],
    ];
    if (others.length) forms.push([this.dice.pick([` exclude (${target.name})`, ` exclude ${target.name}`]), others]);
    if (target.holds === 'other') forms.push([` replace (upper(${target.name}) as ${target.name})`, source.columns]);
    const [modifier, columns] = this.dice.pick(forms);
    const extra = this.dice.chance(25) ? [column(`c${++this.count}`)] : [];
    const sql = `select ${this.dice.pick(['*', 'a.*'])}${modifier}${extra.map(({ name }) => `, 'x' as ${name}`).join('')}\nfrom ${source.sql} as a`;
    const query = { sql, columns: [...columns, ...extra], isUnique: source.isUnique };
    return this.dice.chance(25) ? this.order(query) : query;
  }

  private joinDepots(source: Rows): Rows {
    const key = find(source, 'depot');
    if (!key) return this.list(source);
    const isUsing = key.name === 'depot_id' && this.dice.chance(50);
    const has = ({ columns }: Rows, name: string) => columns.some((each) => each.name === name);
    const isAmbiguous = (name: string) =>
      has(source, name) && has(this.depots, name) && !(isUsing && name === key.name);
    const isQualified = this.dice.chance(50);
    const qualify = (alias: string, name: string) => (isQualified || isAmbiguous(name) ? `${alias}.` : '');
    const own = this.dice.chance(20)
      ? undefined
      : this.some(source).map((each) => this.item(each, qualify('a', each.name)));
    const theirs = this.some({ ...this.depots, columns: this.depots.columns.slice(1) }).map(({ name }) => {
      const alias = `depot_${++this.count}`;
      return { ...column(alias), sql: `${qualify('d', name)}${name} as ${alias}` };
    });
    const condition = isUsing ? 'using (depot_id)' : `on d.depot_id = a.${key.name}`;
    const tail = `${source.sql} as a\n${this.dice.pick(['join', 'left join'])} ${this.depots.sql} as d ${condition}`;
    const query = this.select([...(own ?? [{ ...key, sql: 'a.*' }]), ...theirs], tail, source.isUnique);
    return { ...query, columns: [...(own ?? source.columns), ...theirs] };
  }

  /** Each parcel with the next one, so that the two sides never have the same values. */
  private joinParcels(source: Rows, other: Rows): Rows {
    const [left, right] = [find(source, 'id'), find(other, 'id')];
    if (!left || !right) return this.list(source);
    const own = this.some(source).map((each) => this.item(each, 'a.'));
    const theirs = this.some(other).map(({ name, holds }) => {
      const alias = holds === 'code' ? `next_${++this.count}_ship_code` : `next_${++this.count}`;
      return { ...column(alias, holds === 'code' ? 'code' : 'other'), sql: `b.${name} as ${alias}` };
    });
    const condition = `cast(b.${right.name} as int) = cast(a.${left.name} as int) + 1`;
    const tail = `${source.sql} as a\nleft join ${other.sql} as b on ${condition}`;
    return this.select(this.dice.shuffle([...own, ...theirs]), tail, source.isUnique && other.isUnique);
  }

  private union(source: Rows): Rows {
    const isStar = this.dice.chance(30);
    const columns = isStar ? source.columns : this.some(source);
    const listed = (order: Column[]) =>
      this.select(
        order.map((each) => ({ ...each, sql: each.name })),
        `${source.sql} as a`,
        false,
      );
    const first = isStar ? { ...source, sql: `select * from ${source.sql} as a` } : listed(columns);
    const operator = this.dice.chance(15)
      ? this.dice.pick(['union', 'except', 'intersect'])
      : this.dice.pick(['union all', 'union all', 'union all by name']);
    const order = () => (operator.endsWith('name') ? this.dice.shuffle(columns) : columns);
    const id = find(source, 'id');
    const again = () => `${listed(order()).sql}${id ? `\nwhere a.${id.name} in ('1', '2', '5')` : ''}`;
    const more = Array.from({ length: this.dice.chance(25) && operator.startsWith('union') ? 2 : 1 }, () =>
      !operator.startsWith('union') || this.dice.chance(35) ? again() : this.stranger(order()).sql,
    );
    const leads = operator === 'union all' && this.dice.chance(20) ? [this.stranger(columns).sql] : [];
    return { sql: [...leads, first.sql, ...more].join(`\n${operator}\n`), columns, isUnique: false };
  }

  private group(source: Rows): Rows {
    const hasKey = !this.dice.chance(30);
    const keys = this.dice.shuffle(
      source.columns.filter(({ holds }) => holds === 'code' || (hasKey && holds === 'id')),
    );
    if (!keys.length) return this.list(source);
    const items = keys.map((each) => ({ ...each, sql: each.name }));
    if (this.dice.chance(30)) return this.select(items, `${source.sql} as a`, false, 'select distinct');
    const total = column(`total_${++this.count}`);
    const all = this.dice.shuffle([...items, { ...total, sql: `cast(count(*) as varchar) as ${total.name}` }]);
    const by = this.dice.pick([listNames(keys), items.map((each) => all.indexOf(each) + 1).join(', '), 'all']);
    return this.select(all, `${source.sql} as a\ngroup by ${by}`, false);
  }
}
