/** Makes a small project, of dbt models or of plain SQL, from a list of numbers. */
import type { Files } from '../../../support/flow.js';
import { Dice } from './dice.js';
import { type Column, column, listNames, type Rows, Writer } from './queries.js';

export interface Project {
  files: Files;
  entity: string;
  /** The paths of the files to run, in order. */
  order: string[];
  /** What they make, each with the number of its copies of the precedent. */
  relations: Map<string, number>;
  /** The tables that the project reads and does not declare, as SQL. */
  outside: string;
}

const declare = (name: string, columns: Column[], key?: string) =>
  `create table ${name} (\n${columns.map((each) => `  ${each.name} varchar${each.name === key ? ' primary key' : ''}`).join(',\n')}\n);\n`;

/** A view, or a table that one or two statements fill. */
function writePlain(dice: Dice, writer: Writer, name: string, query: Rows): { files: Files; columns: Column[] } {
  const isRenamed = dice.chance(20);
  const columns = query.columns.map((each) =>
    isRenamed && name !== 'stg_parcels' && dice.chance(40) ? writer.rename(each) : each,
  );
  if (!dice.chance(45)) {
    const list = isRenamed ? ` (${listNames(columns)})` : '';
    return { columns, files: { [`views/${name}.sql`]: `create view ${name}${list} as\n${query.sql};\n` } };
  }
  const insert = ({ sql }: Rows, isListed: boolean) =>
    `insert into ${name}${isListed ? ` (${listNames(columns)})` : ''}\n${sql};\n`;
  const files = {
    [`tables/${name}.sql`]: declare(name, columns),
    [`jobs/${name}.sql`]: insert(query, dice.chance(55)),
    ...(dice.chance(30) && { [`jobs/${name}_letters.sql`]: insert(writer.stranger(columns), dice.chance(50)) }),
  };
  return { columns, files };
}

export function generateProject(numbers: number[]): Project {
  const dice = new Dice(numbers);
  const isDbt = dice.chance(50);
  const isDeclared = !isDbt || !dice.chance(30);
  const table = (name: string, columns: Column[]): Rows => ({ sql: `raw.${name}`, columns, isUnique: true });
  const parcels = table(
    'parcels',
    dice.shuffle([column('id', 'id'), column('depot_id', 'depot'), column('ship_code', 'code'), column('weight')]),
  );
  const namesakes = ['ship_code', 'gift_note'].filter(() => dice.chance(50)).map((name) => column(name));
  const depots = table('depots', [column('depot_id'), column('city'), ...namesakes]);
  const letters = table('letters', [column('letter_id'), column('office'), column('ship_code')]);
  const files: Files = {
    'tables/depots.sql': declare(depots.sql, depots.columns),
    'tables/letters.sql': declare(letters.sql, letters.columns),
    ...(isDeclared && { 'tables/parcels.sql': declare(parcels.sql, parcels.columns, 'id') }),
  };
  const writer = new Writer(dice, depots, letters);
  const isStaged = !isDeclared || dice.chance(40);
  const names = [...(isStaged ? ['stg_parcels'] : []), ...['loads', 'tours', 'bills'].slice(0, 1 + dice.below(3))];
  const inputs = isStaged ? [] : [parcels];
  const relations = new Map<string, number>();
  for (const name of names) {
    const query = inputs.length
      ? writer.statement(inputs)
      : writer.select(
          parcels.columns.map((each) => ({ ...each, sql: each.name })),
          parcels.sql,
          true,
        );
    const made = isDbt
      ? { columns: query.columns, files: { [`models/${name}.sql`]: `${query.sql}\n` } }
      : writePlain(dice, writer, name, query);
    Object.assign(files, made.files);
    relations.set(name, made.columns.filter(({ holds }) => holds === 'code').length);
    const isUnique = query.isUnique && !made.files[`jobs/${name}_letters.sql`];
    inputs.push({ sql: isDbt ? `{{ ref('${name}') }}` : name, columns: made.columns, isUnique });
  }
  const order = Object.keys(files);
  if (isDbt) files['dbt_project.yml'] = 'name: post\n';
  if (!isDeclared)
    files['models/keys.yml'] =
      'models:\n  - name: stg_parcels\n    columns:\n      - name: id\n        tests: [unique]\n';
  const outside = isDeclared ? '' : declare(parcels.sql, [...parcels.columns, column('gift_note')]);
  return {
    files,
    entity: isStaged && isDeclared && dice.chance(50) ? 'stg_parcels' : 'raw.parcels',
    order,
    relations,
    outside,
  };
}
