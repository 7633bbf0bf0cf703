import type { SqlDialect } from '../../contracts/workspace.js';
import { athena } from './dialects/athena.js';
import { bigquery } from './dialects/bigquery.js';
import { clickhouse } from './dialects/clickhouse.js';
import { databricks } from './dialects/databricks.js';
import { duckdb } from './dialects/duckdb.js';
import { hive } from './dialects/hive.js';
import { mysql } from './dialects/mysql.js';
import { postgresql } from './dialects/postgresql.js';
import { redshift } from './dialects/redshift.js';
import { snowflake } from './dialects/snowflake.js';
import { spark } from './dialects/spark.js';
import { sqlite } from './dialects/sqlite.js';
import { trino } from './dialects/trino.js';
import { tsql } from './dialects/tsql.js';
import type { Warehouse } from './warehouse.js';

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
