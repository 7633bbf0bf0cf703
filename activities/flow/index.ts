import { fileKey } from '../../contracts/site.js';
import { dbt } from './dbt/index.js';
import type { Extractor, Repository } from './extractor.js';
import { Flow, type Part } from './flow.js';
import type { TextFile } from './place.js';
import { plainSql } from './plain-sql/index.js';
import { avro } from './schemas/avro.js';
import { bigquerySchemas } from './schemas/bigquery.js';
import { jsonSchema } from './schemas/json-schema.js';
import { protobuf } from './schemas/protobuf.js';
import { loadSqlParser } from './sql/parser.js';

/** A file belongs to the first that reads it. */
export const EXTRACTORS: Extractor[] = [dbt, plainSql, bigquerySchemas, protobuf, avro, jsonSchema];

export async function buildFlow(repositories: Repository[]): Promise<Flow> {
  const files = new Map<string, TextFile>();
  const parts: Part[] = [];
  for (const repository of repositories) {
    const read = async (paths: string[]) => {
      const found = await repository.read(paths);
      for (const file of found) files.set(fileKey(file), file);
      return found;
    };
    const taken = new Set<string>();
    for (const extractor of EXTRACTORS) {
      const extracted = await extractor.extract({ ...repository, read }, taken);
      for (const path of extracted.paths) taken.add(path);
      for (const { query, place } of extracted.definitions)
        if (query && !place.path.endsWith('.py')) taken.add(place.path);
      parts.push({ ...extracted, repo: repository.name, extractor: extractor.name });
    }
  }
  if (parts.some(({ definitions }) => definitions.some(({ query }) => query))) await loadSqlParser();
  return new Flow(parts, files);
}
