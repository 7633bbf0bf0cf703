import type { Extractor } from '../graph/extractor.js';
import { avro } from './avro/index.js';
import { bigquerySchemas } from './bigquery/index.js';
import { dataform } from './dataform/index.js';
import { dbt } from './dbt/index.js';
import { jsonSchema } from './json-schema/index.js';
import { lookml } from './lookml/index.js';
import { migrationHistory } from './migration-history.js';
import { plainSql } from './plain-sql/index.js';
import { protobuf } from './protobuf/index.js';
import { sqlmesh } from './sqlmesh/index.js';

/** A file belongs to the first that reads it. */
export const EXTRACTORS: Extractor[] = [
  dbt,
  dataform,
  sqlmesh,
  lookml,
  plainSql,
  migrationHistory,
  bigquerySchemas,
  protobuf,
  avro,
  jsonSchema,
];
