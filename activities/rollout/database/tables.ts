/** The steps that bring one live table to its new definition. Editing a `CREATE TABLE` changes only later databases. */
import { phrase } from '../../text/phrase.js';
import { alter, isSame, listRenamed, listRetyped, mentions, stripSchema } from '../../warehouses/standard.js';
import type { Commands, Ddl, Table, TableChange } from '../../warehouses/warehouse.js';
import { describeOldValue } from '../plan/old-rows.js';
import type { Intent, Phase, PlannedStep } from '../plan/step.js';
import { findRenamed, splitChange } from './compare.js';
import { type Database, writeStep } from './wording.js';

export interface AlteredTable extends Database {
  old: Table;
  table: Table;
  /** It is known by its columns alone, so it cannot be created again from what is known. */
  isPartial?: boolean;
}

interface Action extends Commands {
  /** As it reads after "alter the table:". */
  task: string;
}

const subtract = (all: string[], others: string[]) =>
  all.filter((each) => !others.some((other) => isSame(each, other)));

function dropIndex(statement: string, { written }: Table, { indexesByTable }: Ddl): Action {
  const name = /\bindex (?:concurrently )?(?:if not exists )?(?!on )(\S+)/i.exec(statement)?.[1];
  if (!name) return { task: `drop the index of "${statement}"` };
  const schema = name.includes('.') ? '' : written.slice(0, -stripSchema(written).length);
  return {
    task: `drop the index ${name}`,
    sql: [`DROP INDEX ${indexesByTable ? `${name} ON ${written}` : schema + name}`],
  };
}

/** What is to go before the columns change, and what is to come after. */
function changeConstraints(change: TableChange, ddl: Ddl): [Action[], Action[]] {
  const { old, table, dropped } = change;
  const going = subtract(old.constraints, table.constraints).flatMap((entry): Action[] => {
    const named = /^(constraint|index|key|projection) [^\s(]+/i.exec(entry)?.[0];
    if (named) return [{ task: `drop ${named}`, ...alter(table, `DROP ${named}`) }];
    // One with no name goes with its column.
    return dropped.some((column) => mentions(entry, column))
      ? []
      : [{ task: `drop ${entry}, by the name that the database gave it` }];
  });
  const isClear = going.every(({ sql }) => sql);
  const isTailNew = !isSame(old.tail, table.tail) && !ddl.coversTail?.(change);
  return [
    [...subtract(old.indexes, table.indexes).map((each) => dropIndex(each, table, ddl)), ...going],
    [
      ...subtract(table.constraints, old.constraints).map((entry) => ({
        task: `add ${entry}`,
        ...(isClear && alter(table, `ADD ${entry}`)),
      })),
      ...subtract(table.indexes, old.indexes).map((statement) => ({ task: 'create an index', sql: [statement] })),
      ...(isTailNew ? [{ task: 'apply what changed after its list of columns' }] : []),
    ],
  ];
}

function listActions(change: TableChange, ddl: Ddl): Action[] {
  const { added, kept, dropped } = change;
  const [before, after] = changeConstraints(change, ddl);
  const renames = listRenamed(change).map(([old, column]): Action => {
    const commands = ddl.rename(old, column, change);
    const pause = 'Code that has the old name fails from here on: pause it until the new is released.';
    return { task: `rename ${old.name} to ${column.name}`, ...commands, note: phrase(' ', commands.note, pause) };
  });
  const additions = added.map((column): Action => {
    const commands = ddl.add(column, change);
    const oldRows = `${column.name} is ${commands.oldRows ?? describeOldValue(column.definition)}.`;
    return { task: `add ${column.name}`, ...commands, oldRows };
  });
  const retypes = listRetyped(change).map(([old, column]) => ({
    task: `change ${column.name} to ${column.type}`,
    oldRows: 'They keep their values, converted to the new type.',
    ...ddl.retype(old, column, change),
  }));
  const settings = kept.flatMap(([old, column]): Action[] => {
    const { name, isRequired, definition } = column;
    const task = isRequired ? `require ${name}, once every row has a value` : `let ${name} be null`;
    return [
      old.default === column.default
        ? []
        : { task: `change the default of ${name}`, ...ddl.setDefault(column, change) },
      old.isRequired === isRequired || !ddl.setRequired ? [] : { task, ...ddl.setRequired(column, change) },
      isSame(old.others, column.others) ? [] : { task: `define ${name} as ${definition}` },
    ].flat();
  });
  const drops = dropped.map((column) => ({
    task: `drop ${column.name}, but only once no released code uses it and any replacement is filled`,
    oldRows: `Their values of ${column.name} are lost for good.`,
    ...ddl.drop(column, change),
  }));
  return [...before, ...renames, ...additions, ...retypes, ...settings, ...drops, ...after];
}

function combine(actions: Commands[]): Commands {
  const join = (texts: (string | undefined)[]) => [...new Set(texts.filter(Boolean))].join(' ') || undefined;
  return {
    sql: [...new Set(actions.flatMap(({ sql = [] }) => sql))],
    note: join(actions.map(({ note }) => note)),
    oldRows: join(actions.map(({ oldRows }) => oldRows)),
  };
}

/** Most warehouses put a new column last, wherever the definition has it. */
function warnOfOrder({ table, added }: TableChange, sql: string[] = []): Commands {
  const stored = table.columns.filter(({ isPartition }) => !isPartition);
  const isLast = stored.slice(stored.length - added.length).every((column) => added.includes(column));
  return isLast || sql.some((each) => / (AFTER \S+|FIRST)(,|$)/.test(each))
    ? {}
    : {
        note: 'The live table will have its columns in another order than the definition, which matters to an insert that names none.',
      };
}

function planPhase(altered: AlteredTable, phase: Phase, change: TableChange) {
  const { ddl, isPartial } = altered;
  const actions = listActions(change, ddl);
  const rebuild = actions.length ? ddl.rebuild?.(change) : undefined;
  const write = (own: Action[], commands: Commands) =>
    own.length
      ? [
          writeStep(
            altered,
            phase,
            `alter the table ${change.table.written}: ${[...new Set(own.map(({ task }) => task))].join('; ')}`,
            commands,
          ),
        ]
      : [];
  if (rebuild) {
    const commands = isPartial ? { note: `${ddl.name} does that only by moving the rows to a new table.` } : rebuild;
    return { change, isRebuilt: true, steps: write(actions, { oldRows: combine(actions).oldRows, ...commands }) };
  }
  const [scripted, manual] = [actions.filter(({ sql }) => sql), actions.filter(({ sql }) => !sql)];
  const steps = [
    ...write(scripted, combine([...scripted, warnOfOrder(change, combine(scripted).sql)])),
    ...write(manual, combine(manual)),
  ];
  return { change, isRebuilt: false, steps };
}

export function planTable(altered: AlteredTable, renamed: Intent['renamed']) {
  const { prepare, cleanUp } = splitChange(altered.old, altered.table, altered.ddl, renamed);
  return { prepare: planPhase(altered, 'prepare', prepare), 'clean up': planPhase(altered, 'clean up', cleanUp) };
}

/** Where a new name is added beside the old, the rows from before lack it, and would lose the value with the old. */
export function planCopy(altered: AlteredTable, renamed: Intent['renamed']): PlannedStep[] {
  const { old, table, ddl } = altered;
  const pair = findRenamed(table, table, renamed);
  if (!pair || pair[1].isComputed || findRenamed(old, old, renamed)) return [];
  const commands = ddl.copy(...pair, table);
  if (commands.sql?.length === 0) return [];
  const [from, to] = pair.map(({ name }) => name);
  const task = `copy ${from} to ${to} in ${table.written}, once every writer fills both`;
  return [
    {
      ...writeStep(altered, 'fill', task, { oldRows: `${to} has the value of ${from}.`, ...commands }),
      kind: 'backfill',
    },
  ];
}
