import type { SqlDialect } from '../../../contracts/workspace.js';
import type { Warehouse } from '../warehouse.js';
import { athena } from './athena.js';
import { bigquery } from './bigquery.js';
import { clickhouse } from './clickhouse.js';
import { databricks } from './databricks.js';
import { duckdb } from './duckdb.js';
import { hive } from './hive.js';
import { mysql } from './mysql.js';
import { postgresql } from './postgresql.js';
import { redshift } from './redshift.js';
import { snowflake } from './snowflake.js';
import { spark } from './spark.js';
import { sqlite } from './sqlite.js';
import { trino } from './trino.js';
import { tsql } from './tsql.js';

/** Of those whose sign shows, the first wins. */
export const WAREHOUSES: Record<SqlDialect, Warehouse> = {
  clickhouse,
  tsql,
  bigquery,
  snowflake,
  mysql,
  spark,
  sqlite,
  postgresql,
  redshift,
  duckdb,
  trino,
  athena,
  databricks,
  hive,
};
