import type { Extractor } from '../graph/extractor.js';
import { avro } from './avro/index.js';
import { bigquerySchemas } from './bigquery/index.js';
import { dbt } from './dbt/index.js';
import { jsonSchema } from './json-schema/index.js';
import { plainSql } from './plain-sql/index.js';
import { protobuf } from './protobuf/index.js';

/** A file belongs to the first that reads it. */
export const EXTRACTORS: Extractor[] = [dbt, plainSql, bigquerySchemas, protobuf, avro, jsonSchema];
