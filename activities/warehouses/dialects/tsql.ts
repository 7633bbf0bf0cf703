import { alter, declare, mentions, STANDARD, writeReplace } from '../standard.js';
import type { Column, Commands, TableChange, Warehouse } from '../warehouse.js';

const quote = (text: string) => `N'${text.replaceAll("'", "''")}'`;

/** A default is a constraint too. Most are named by the server, so the definition cannot say what to drop. */
const refuseBound = (column: Column, { old }: TableChange): Commands | undefined =>
  column.default ||
  /\b(primary|unique|references|check)\b/i.test(column.others) ||
  [...old.constraints, ...old.indexes].some((sql) => mentions(sql, column))
    ? {
        note: `A default, a key or an index uses ${column.name}. Find it with sp_help and drop it first; create it again if the column stays.`,
      }
    : undefined;

/** Left out, `NOT NULL` would be lost. */
const alterColumn = ({ written, type, isRequired }: Column, { table }: TableChange) =>
  alter(table, `ALTER COLUMN ${written} ${type} ${isRequired ? 'NOT NULL' : 'NULL'}`);

export const tsql: Warehouse = {
  sign: /\b(nvarchar|datetime2|uniqueidentifier)\b|\bdbo\]?\.|^go\s*$/im,
  types: 'NVARCHAR(MAX)|BIT|INT|BIGINT|FLOAT|DECIMAL(38, 9)|DATETIME2|DATE|VARBINARY(MAX)|-',
  quotes: '[]',
  ddl: {
    ...STANDARD,
    name: 'SQL Server',
    indexesByTable: true,
    add: (column, { table }) => ({
      ...alter(table, `ADD ${declare(column)}`),
      oldRows: column.default && !column.isRequired ? 'null, unless you add WITH VALUES' : undefined,
    }),
    rename: (old, { written }, { table }) => ({
      sql: [
        `EXEC sp_rename ${quote(`${table.written}.${old.written}`)}, ${quote(written.replace(/^["[]|["\]]$/g, ''))}, 'COLUMN'`,
      ],
    }),
    retype: (_, column, change) => refuseBound(column, change) ?? alterColumn(column, change),
    setRequired: alterColumn,
    setDefault: ({ name }) => ({ note: `Drop any default constraint of ${name}, and ADD DEFAULT ... FOR it.` }),
    drop: (column, change) => refuseBound(column, change) ?? STANDARD.drop(column, change),
    replaceView: (view) => ({ sql: [writeReplace(view, 'OR ALTER')] }),
  },
};
