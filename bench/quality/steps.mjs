// The queries that models are made of. A step takes a relation (`from`, with its `columns`) and gives `sql` with the
// columns that it has then, or nothing if it does not fit. A column that a step computes has the type `derived`, and
// later steps pass it on but put it in no logic.

const names = (columns, prefix = '') => columns.map(({ name }) => prefix + name);
const quoted = (columns) => `[${columns.map(({ name }) => `'${name}'`).join(', ')}]`;
const derived = (name) => ({ name, type: 'derived' });
const without = (columns, column) => columns.filter((each) => each !== column);
const ofType = (columns, ...types) => columns.filter(({ type }) => types.includes(type));

/** The twin's rows come in once, so that the key, which is the first column, stays unique. */
const withTwin = ([key, ...rest]) => ({ columns: [{ ...key, hasTwin: true }, ...rest], fits: !key.hasTwin });

/** A condition that keeps most rows. */
const keeps = ({ name, type, samples }, prefix = '') =>
  `(${prefix}${name} is null or ${prefix}${name} ${type === 'text' ? `not like '${samples[0]}%'` : `> ${samples[1] - 0.5}`})`;

const compute = ({ name, type, samples }, random) =>
  random.pick(
    type === 'text'
      ? [
          `upper(${name})`,
          `md5(${name})`,
          `case when ${name} = '${samples[1]}' then 'a' when ${name} > '' then 'b' end`,
        ]
      : [
          `${name} * 100`,
          `{{ to_cents('${name}') }}`,
          `case when ${name} > ${samples[2]} then 1 else 0 end + ${name} * 50`,
        ],
  );

/** Steps that keep a row for each key. `some` is most of the columns, and `one` any that is not a key. */
const PLAIN = {
  list: ({ from, some, select }) => ({ sql: `${select(names(some))}\nfrom ${from}`, columns: some }),

  quoted: ({ from, some, select }) => ({
    sql: `${select(some.map(({ name }) => `t."${name}"`))}\nFROM ${from} AS t`,
    columns: some,
  }),

  rename({ from, columns, one, select, fresh }) {
    const name = fresh(`final_${one.name}`);
    return {
      sql: `${select(columns.map((each) => (each === one ? `${one.name} as ${name}` : each.name)))}\nfrom ${from}`,
      columns: columns.map((each) => (each === one ? { ...one, name } : each)),
    };
  },

  computed({ from, columns, one, select, fresh, random }) {
    const name = fresh(`${one.name}_calc`);
    return {
      sql: `${select(['*', `${compute(one, random)} as ${name}`])}\nfrom ${from}`,
      columns: [...columns, derived(name)],
    };
  },

  lateralAlias({ from, columns, one, select, fresh, random }) {
    const [copy, name] = [fresh(`raw_${one.name}`), fresh(`${one.name}_calc`)];
    const added = [`${one.name} as ${copy}`, `${compute({ ...one, name: copy }, random)} as ${name}`];
    return {
      sql: `${select([...names(columns), ...added])}\nfrom ${from}`,
      columns: [...columns, { ...one, name: copy }, derived(name)],
    };
  },

  exclude: ({ from, columns, one }) => ({
    sql: `select * exclude (${one.name})\nfrom ${from}`,
    columns: without(columns, one),
  }),

  replace: ({ from, columns, one }) => ({
    sql: `select * replace (coalesce(${one.name}, ${one.type === 'text' ? "'none'" : 0}) as ${one.name})\nfrom ${from}`,
    columns,
  }),

  starRename({ from, columns, one, fresh }) {
    const name = fresh(`last_${one.name}`);
    return {
      sql: `select * rename (${one.name} as ${name})\nfrom ${from}`,
      columns: columns.map((each) => (each === one ? { ...one, name } : each)),
    };
  },

  pattern({ from, columns, one }) {
    const kept = columns.filter(({ name }) => name.endsWith('_id') || name.includes(one.name));
    return { sql: `select columns('_id$|${one.name}')\nfrom ${from}`, columns: kept };
  },

  filter: ({ from, some, one, select }) => ({
    sql: `${select(names(some))}\nfrom ${from}\nwhere ${keeps(one)}`,
    columns: some,
  }),

  exists({ from, columns, main, key, random }) {
    const condition = keeps(random.pick(ofType(main.columns, 'text', 'number')), 'm.');
    return {
      sql: `select t.*\nfrom ${from} as t\nwhere exists (\n    select 1 from ${main.ref} as m where m.${key} = t.${key} and ${condition}\n)`,
      columns,
    };
  },

  join({ from, columns, some, lookup, owner, ownerKey, select, fresh, random }) {
    const theirs = ofType(lookup.columns, 'text', 'number').filter(() => random.chance(0.6));
    const added = theirs.map((each) => ({ ...each, name: fresh(`${owner}_${each.name}`) }));
    const isShared = (name) => names(lookup.columns).includes(name);
    const [ours, kept] = random.pick([
      [['t.*'], columns],
      [names(some, 't.'), some],
      [names(some).map((name) => (isShared(name) ? `t.${name}` : name)), some],
    ]);
    const on = random.pick([`on t.${ownerKey} = l.${ownerKey}`, `using (${ownerKey})`]);
    const items = [...ours, ...theirs.map(({ name }, at) => `l.${name} as ${added[at].name}`)];
    return {
      sql: `${select(items)}\nfrom ${from} as t\nleft join ${lookup.ref} as l ${on}`,
      columns: [...kept, ...added],
    };
  },

  joinBack({ from, columns, main, key, select, fresh, random }) {
    const theirs = random.pick(ofType(main.columns, 'text', 'number'));
    const name = fresh(`first_${theirs.name}`);
    const items = [
      ...names(columns).map((each) => (names(main.columns).includes(each) ? `t.${each}` : each)),
      `m.${theirs.name} as ${name}`,
    ];
    return {
      sql: `${select(items)}\nfrom ${from} as t\nleft join ${main.ref} as m on m.${key} = t.${key}`,
      columns: [...columns, { ...theirs, name }],
    };
  },

  window({ from, columns, one, key, ownerKey, select, fresh }) {
    const name = fresh(`${one.name}_running`);
    const value =
      one.type === 'text'
        ? `row_number() over (partition by ${one.name} order by ${key})`
        : `100 * sum(${one.name}) over (partition by ${ownerKey} order by ${key})`;
    return { sql: `${select(['*', `${value} as ${name}`])}\nfrom ${from}`, columns: [...columns, derived(name)] };
  },

  qualify: ({ from, columns, one, key, ownerKey }) => ({
    sql: `select *\nfrom ${from}\nqualify row_number() over (partition by ${ownerKey} order by ${one.name} desc nulls first, ${key}) <= 3`,
    columns,
  }),

  distinct: ({ from, some, select }) => ({
    sql: `${select(names(some), 'select distinct')}\nfrom ${from}`,
    columns: some,
  }),

  groupByKey({ from, some, select, fresh }) {
    const name = fresh('copies');
    const positions = some.map((_, at) => at + 1).join(', ');
    return {
      sql: `${select([...names(some), `count(*) as ${name}`])}\nfrom ${from}\ngroup by ${positions}`,
      columns: [...some, derived(name)],
    };
  },

  orderByPosition: ({ from, some, select }) => ({
    sql: `${select(names(some))}\nfrom ${from}\norder by ${some.length} desc nulls first, 1\nlimit 18`,
    columns: some,
    fits: some.at(-1).type !== 'derived',
  }),

  columnAliases({ from, some, one, fresh }) {
    const columns = some.map((each) => (each === one ? { ...one, name: fresh(`the_${one.name}`) } : each));
    return {
      sql: `select *\nfrom (select ${names(some).join(', ')} from ${from}) as t (${names(columns).join(', ')})`,
      columns,
    };
  },

  unionWithTwin({ from, some, twin, select, random }) {
    const other = ({ name }) => (names(twin.columns).includes(name) ? name : 'null');
    const union = random.pick(['union all', 'union all', 'union']);
    return {
      sql: `${select(names(some))}\nfrom ${from}\n${union}\n${select(some.map(other))}\nfrom ${twin.ref}`,
      ...withTwin(some),
    };
  },

  unionOfStars: ({ from, columns, twin }) => ({
    sql: `select * from ${from}\nunion all\nselect * from ${twin.ref}`,
    ...withTwin(columns),
    fits: !columns[0].hasTwin && String(names(columns)) === String(names(twin.columns)),
  }),

  unionByName: ({ from, columns, twin }) => ({
    sql: `select * from ${from}\nunion all by name\nselect * from ${twin.ref}`,
    ...withTwin([...columns, ...twin.columns.filter(({ name }) => !names(columns).includes(name))]),
  }),

  unionOfHalves: ({ from, columns, key, select }) => ({
    sql: `select * from ${from} where ${key} % 2 = 0\nunion all\n${select(names(columns))}\nfrom ${from} where ${key} % 2 = 1`,
    columns,
  }),

  loop: ({ from, some }) => ({
    sql: `select\n{%- for column in ${quoted(some)} %}\n    {{ column }}{{ ',' if not loop.last }}\n{%- endfor %}\nfrom ${from}`,
    columns: some,
  }),

  macroList({ from, some, project, fresh }) {
    const macro = fresh('listed_columns');
    project.macros[macro] = `{% macro ${macro}() %}\n    ${names(some).join(',\n    ')}\n{% endmacro %}\n`;
    return { sql: `select {{ ${macro}() }}\nfrom ${from}`, columns: some };
  },

  macroArgument: ({ from, some }) => ({
    sql: `select {{ prefixed('t', ${quoted(some)}) }}\nfrom ${from} as t`,
    columns: some,
  }),

  variableList({ from, some, project, fresh }) {
    const variable = fresh('kept_columns');
    project.vars[variable] = names(some);
    return { sql: `select {{ var('${variable}') | join(', ') }}\nfrom ${from}`, columns: some };
  },

  variableSwitch({ from, columns, one, project, fresh, random }) {
    const [variable, isOn, rest] = [fresh('with_details'), random.chance(0.7), without(columns, one)];
    project.vars[variable] = isOn;
    return {
      sql: `select\n    ${names(rest).join(',\n    ')}\n    {% if var('${variable}') %}, ${one.name}{% endif %}\nfrom ${from}`,
      columns: isOn ? [...rest, one] : rest,
    };
  },
};

/** Steps whose columns only the warehouse knows. They read a built model. */
const AT_RUN_TIME = {
  introspected: ({ from, parent, columns, one }) => ({
    sql: `select {{ all_columns(ref('${parent.name}'), except=['${one.name}']) }}\nfrom ${from}`,
    columns: without(columns, one),
  }),

  configured({ from, some, project, fresh }) {
    const report = fresh('report');
    project.reports.push(...names(some).map((name) => [report, name]));
    return { sql: `select {{ configured_columns('${report}') }}\nfrom ${from}`, columns: some };
  },
};

/** Steps that change the grain, and so end a chain of models. */
const LAST = {
  groupBy({ from, columns, ownerKey, select, random }) {
    const keys = [random.pick(ofType(columns, 'text')) ?? { name: ownerKey, type: 'key' }];
    const numbers = ofType(columns, 'number').slice(0, 1);
    const totals = [...numbers.map(({ name }) => `100 * sum(${name}) as total`), 'count(*) as row_count'];
    const by = random.pick([keys[0].name, '1', 'all']);
    return {
      sql: `${select([...names(keys), ...totals])}\nfrom ${from}\ngroup by ${by}`,
      columns: [...keys, ...numbers.map(() => derived('total')), derived('row_count')],
    };
  },

  distinctValues({ from, columns, select }) {
    const texts = ofType(columns, 'text').slice(0, 2);
    return { sql: `${select(names(texts), 'select distinct')}\nfrom ${from}`, columns: texts, fits: texts.length > 0 };
  },

  pivotByLoop({ from, one, ownerKey }) {
    const test = one.type === 'text' ? `like '{{ value }}%'` : '> {{ value }} - 0.5';
    return {
      sql: `select\n    ${ownerKey}\n    {%- for value in ${JSON.stringify(one.samples)} %},\n    count(*) filter (where ${one.name} ${test}) as n_{{ loop.index }}\n    {%- endfor %}\nfrom ${from}\ngroup by 1`,
      columns: [{ name: ownerKey, type: 'key' }, ...one.samples.map((_, at) => derived(`n_${at + 1}`))],
    };
  },
};

export const STEPS = { PLAIN, AT_RUN_TIME, LAST };

export const MACROS = {
  to_cents: '{% macro to_cents(column) %}({{ column }} * 100){% endmacro %}\n',
  prefixed: `{% macro prefixed(alias, columns) %}
    {%- for column in columns %}{{ alias }}.{{ column }}{% if not loop.last %}, {% endif %}{% endfor -%}
{% endmacro %}
`,
  all_columns: `{% macro all_columns(relation, except=[]) %}
    {%- set kept = [] -%}
    {%- for column in adapter.get_columns_in_relation(relation) if column.name not in except -%}
        {%- do kept.append(column.name) -%}
    {%- endfor -%}
    {{ kept | join(', ') if kept else '*' }}
{% endmacro %}
`,
  configured_columns: `{% macro configured_columns(report) %}
    {%- set query %}select name from raw.report_columns where report = '{{ report }}' order by rowid{% endset -%}
    {{ run_query(query).columns[0].values() | join(', ') if execute else '*' }}
{% endmacro %}
`,
};
