import { STANDARD, splitType, swapColumn, writeReplace } from '../standard.js';
import type { Ddl, Warehouse } from '../warehouse.js';

/** Each of these is one type under many names. */
const SYNONYMS = [
  /^(number|numeric|dec(imal)?|(big|small|tiny|byte)?int|integer)$/,
  /^(n?varchar2?|n?char(acter)?( varying)?|string|text)$/,
  /^(float[48]?|double( precision)?|real)$/,
];

/** A length or a precision changes in place. A scale, or the type itself, does not. */
const retype: Ddl['retype'] = (old, column, change) => {
  const [[was, [, oldScale = 0]], [is, [, scale = 0]]] = [splitType(old.type), splitType(column.type)];
  return oldScale === scale && SYNONYMS.some((names) => names.test(was) && names.test(is))
    ? STANDARD.retype(old, column, change)
    : swapColumn(column, change, 'Snowflake');
};

export const snowflake: Warehouse = {
  sign: /\b(timestamp_[nl]?tz|lateral\s+flatten|dynamic\s+table)\b|\biff\(/i,
  types: 'VARCHAR|BOOLEAN|INTEGER|BIGINT|DOUBLE|NUMBER(38, 9)|TIMESTAMP|DATE|BINARY|VARIANT',
  quotes: '""',
  backslash: true,
  ddl: {
    ...STANDARD,
    name: 'Snowflake',
    retype,
    add: (column, change) =>
      /\(|^current_/i.test(column.default?.replace(/'.*'/s, '') ?? '')
        ? {
            note: `Snowflake adds a column only with a constant default: add ${column.name} with none, or make a new table.`,
          }
        : STANDARD.add(column, change),
    setDefault: (column, change) =>
      column.default
        ? { note: `Snowflake cannot give ${column.name} another default, but in a new table.` }
        : STANDARD.setDefault(column, change),
    replaceView: (view) => ({
      sql: [writeReplace(view)],
      note: [
        view.kind === 'dynamic table' ? 'A dynamic table takes no ALTER of its columns or its query.' : '',
        /\bcopy\s+grants\b/i.test(view.head) ? '' : 'Add COPY GRANTS, or grant its privileges again.',
      ]
        .join(' ')
        .trim(),
    }),
  },
};
