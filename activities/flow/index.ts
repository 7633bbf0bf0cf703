import { fileKey } from '../../contracts/site.js';
import { EXTRACTORS } from './extractors/index.js';
import type { Repository } from './graph/extractor.js';
import { Flow, type Part } from './graph/flow.js';
import type { TextFile } from './source/place.js';
import { loadSqlParser } from './sql/parser.js';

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
      const family = extractor.reads === 'tables' ? 'tables' : extractor.name;
      parts.push({ ...extracted, repo: repository.name, family });
    }
  }
  if (parts.some(({ definitions }) => definitions.some(({ query }) => query))) await loadSqlParser();
  return new Flow(parts, files);
}
