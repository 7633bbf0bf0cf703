import type { Warehouse } from '../warehouse.js';
import { describeSparkTables, spark } from './spark.js';

export const databricks: Warehouse = {
  ...spark,
  sign: undefined,
  ddl: { ...describeSparkTables('delta'), name: 'Databricks' },
};
