import { STANDARD } from '../standard.js';
import type { Commands, Warehouse } from '../warehouse.js';

const byConnector = (commands: Commands): Commands => ({
  ...commands,
  note: "The table's connector must support this, as Iceberg's does.",
});

export const trino: Warehouse = {
  types: 'VARCHAR|BOOLEAN|INTEGER|BIGINT|DOUBLE|DECIMAL(38, 9)|TIMESTAMP|DATE|VARBINARY|JSON',
  list: 'ARRAY(%)',
  quotes: '""',
  ddl: {
    ...STANDARD,
    name: 'Trino',
    rename: (...change) => byConnector(STANDARD.rename(...change)),
    retype: (...change) => byConnector(STANDARD.retype(...change)),
    drop: (...change) => byConnector(STANDARD.drop(...change)),
    copy: (...columns) => byConnector(STANDARD.copy(...columns)),
    setRequired: (column, change) =>
      column.isRequired
        ? { note: `Trino cannot add NOT NULL to ${column.name}, but in a new table.` }
        : byConnector(STANDARD.setRequired?.(column, change) ?? {}),
  },
};
