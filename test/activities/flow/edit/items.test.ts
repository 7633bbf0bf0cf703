import { describe, it } from 'vitest';
import { type Asked, expectDraft } from '../../../support/flow.js';

const project = (sql: string) => ({ 'dbt_project.yml': 'name: post', 'models/parcels.sql': sql });
const int: Asked = { fields: [{ type: 'int64' }] };
const KEYED = 'create table raw.p (id int primary key, ship_code text«, gift_note text»);';

describe("a new item is written as its precedent's is", () => {
  it.each<[string, string, Asked?]>([
    ['on a line of its own', 'select\n  id,\n  p.ship_code,«\n  p.gift_note,»\n  weight\nfrom p'],
    ['past the comment of the last', 'select\n  id,\n  ship_code«,» -- from the label«\n  gift_note»\nfrom p'],
    ['with leading commas', 'select\n    id\n  , ship_code«\n  , gift_note»\n  , weight\nfrom p'],
    ['after the first of leading commas', 'select\n    ship_code«\n  , gift_note»\n  , id\nfrom p'],
    ['on one line', 'select id, ship_code«, gift_note» from p'],
    ['with CRLF and tabs', 'select\r\n\tid,\r\n\tship_code«,\r\n\tgift_note»\r\nfrom p\r\n'],
    ['in capitals', 'SELECT ID, SHIP_CODE«, GIFT_NOTE» FROM P'],
    ['in quotes', 'select "id", p."ship_code"«, p."gift_note"» from p'],
    ['after DISTINCT ON', 'select distinct on (id) ship_code«, gift_note», id from p order by id'],
    [
      'as a JSON path',
      "select json_extract(x, '$.ship_code') AS ship_code«, json_extract(x, '$.gift_note') AS gift_note» from p",
    ],
    ['as a JSON arrow', "select id, x->'a'->>'shipCode' as ship_code«, x->'a'->>'giftNote' as gift_note» from p"],
    [
      'as a path with a cast',
      'select id, raw:ship_code::int as ship_code«, raw:gift_note::bigint as gift_note» from p',
      { ...int, dialect: 'snowflake' },
    ],
    [
      'with a cast to its own type',
      'select cast(ship_code as text) as ship_code«, cast(gift_note as bigint) as gift_note» from p',
      int,
    ],
    [
      'with the length of a cast',
      'select ship_code::varchar(20) as ship_code«, gift_note::varchar(20) as gift_note» from p',
    ],
    [
      'with a macro for its type',
      'select cast(ship_code as {{ dbt.type_string() }}) as ship_code«, cast(gift_note as {{ dbt.type_string() }}) as gift_note» from p',
    ],
    [
      'with its alias aligned',
      'select\n  p.id          as id,\n  p.ship_code   as ship_code«,\n  p.note        as note»\nfrom p',
      { fields: [{ name: 'note' }] },
    ],
    [
      'with no alias where the precedent is renamed',
      'select id, p.ship_code as label«, p.gift_note» from p',
      { entity: 'p' },
    ],
    [
      "with the precedent's prefix",
      'select p.ship_code as last_ship_code«, p.gift_note as last_gift_note» from p',
      { entity: 'p' },
    ],
    ['without what cleans the precedent', "select coalesce(p.ship_code, 'none') as ship_code«, p.gift_note» from p"],
    [
      'in every step of a query',
      'with a as (\n  select id, ship_code«, gift_note» from p\n)\nselect ship_code«, gift_note» from a where ship_code > 1',
    ],
    [
      'in quotes where it is a reserved word',
      'select `id`, ship_code«, `order`» from p',
      { fields: [{ name: 'order' }], dialect: 'bigquery' },
    ],
    [
      'for each of several fields',
      'select\n  ship_code«,\n  gift_note,\n  gift_wrap»\nfrom p',
      { fields: [{}, { name: 'gift_wrap' }] },
    ],
    ['past an apostrophe in a comment', "select -- it's\n  '{{ var('x', 1) }}' as a, ship_code«, gift_note» from p"],
    ['after characters outside the basic plane', "select '📦' as a, ship_code«, gift_note» from p"],
    [
      'from its expression',
      'select id, ship_code«, weight * 2 as gift_note» from p',
      { fields: [{ expression: 'weight * 2' }] },
    ],
    [
      'in the list that a loop makes the items from',
      "{% set names = [\n  'id',\n  'ship_code'«,\n  'gift_note'»\n] %}\nselect {% for name in names %}{{ name }}{{ ', ' if not loop.last }}{% endfor %} from p",
    ],
    [
      'in a list of names and types',
      `{% set columns = [
  {"name": "id", "datatype": dbt.type_int()},
  {"name": "ship_code", "datatype": dbt.type_string()}«,
  {"name": "gift_note", "datatype": dbt.type_bigint()}»
] %}
select {% for each in columns %}cast({{ each.name }} as {{ each.datatype }}) as {{ each.name }}, {% endfor %} 1 as one from p`,
      int,
    ],
  ])('%s', (_, sql, asked) => expectDraft(project(sql), asked));

  it('before a macro that brings its own comma', () =>
    expectDraft({
      ...project('select\n  id,\n  ship_code«,\n  gift_note»\n  {{ more_columns() }}\nfrom p'),
      'macros/more.sql': '{% macro more_columns() %}, weight{% endmacro %}',
    }));
});

describe('what code cannot write is left open', () => {
  it.each<[string, string, RegExp, Asked?]>([
    ['an aggregate', 'select id, max(ship_code) as ship_code from p group by id', /is aggregated here/],
    ['a value of two columns', 'select coalesce(ship_code, old_code) as ship_code from p', /combined with other/],
    ['a hash', 'select id, md5(ship_code) as ship_code from p', /ship_code is hidden by md5 here/],
    ['a subquery', 'select (select ship_code from p limit 1) as ship_code', /combined with other/],
    ['a constant', "select id, 'X' as ship_code from p", /has to be given its value here/],
    ['a group with no key', 'select ship_code, count(*) as n from p group by ship_code', /on no declared key of p/],
    ['distinct rows with no key', 'select distinct id, ship_code from p', /is distinct on ship_code/],
    [
      'an expression in words',
      'select ship_code from p',
      /computed here: twice the weight\./,
      { fields: [{ expression: 'twice the weight' }] },
    ],
    [
      'an expression that is more than a value',
      'select ship_code from p',
      /computed here/,
      { fields: [{ expression: '1; drop table p' }] },
    ],
  ])('%s', (_, sql, reason, asked) => expectDraft(project(sql), asked, [reason]));
});

describe('a use that is no copy needs nothing', () => {
  it.each([
    ['a filter and a join', 'select id from p join q using (ship_code) where ship_code is null order by ship_code'],
    ['another column made from it', 'select ship_code is null as is_unsent from p'],
    ['a subquery in a filter', 'select id from q where x in (select ship_code from p)'],
    ['a grouping that is not selected', 'select count(*) as n from p group by ship_code'],
  ])('%s', (_, sql) => expectDraft({ ...project(sql), 'ddl/p.sql': KEYED.replace('raw.', '') }, { entity: 'p' }));
});

describe("a select that groups by the entity's key", () => {
  const grouped = (sql: string, open: RegExp[] = []) =>
    expectDraft({ ...project(sql), 'ddl/p.sql': KEYED }, { entity: 'raw.p' }, open);

  it.each([
    ['by name', 'select id, ship_code«, gift_note», count(*) as n from raw.p group by id, ship_code«, gift_note»'],
    ['by alias', 'select id, ship_code as label«, gift_note» from raw.p group by id, label«, gift_note»'],
    [
      'by a cast',
      'select id, ship_code::text as ship_code«, gift_note::text as gift_note» from raw.p group by id, ship_code::text«, gift_note»',
    ],
    [
      'by position',
      'select ship_code«, gift_note», count(*) as n, id from raw.p group by 1, ‹3›«2, 4» order by ‹2›«3»',
    ],
    ['by all', 'select id, ship_code«, gift_note», count(*) as n from raw.p group by all'],
    ['by a count', 'select id, ship_code«, gift_note», count(*) as n from raw.p {{ dbt_utils.group_by(‹2›«3») }}'],
    ['under a star', 'select *, count(*) as n from raw.p group by 1, 2«, 3»'],
  ])('groups by the new field too: %s', (_, sql) => grouped(sql));

  it.each([
    ['what is made from the key', 'select id % 2 as side, ship_code, count(*) as n from raw.p group by 1, 2'],
    ["the other side's key", 'select a.id, b.ship_code from raw.p a join raw.p b on b.id > a.id group by 1, 2'],
    [
      'a key that another arm may repeat',
      'with u as (select id, ship_code from raw.p union all select id, code from raw.q) select distinct id, ship_code from u',
    ],
  ])('is not one that groups by %s', (_, sql) => grouped(sql, [/could split its rows/]));
});
