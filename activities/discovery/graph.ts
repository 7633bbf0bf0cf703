import type { FileRef } from '../../contracts/site.js';
import { isSql, type Model, modelNameOf, modelsOf } from '../syntax/models.js';
import { natureOfPath } from '../syntax/nature.js';
import type { Source, Sources } from '../syntax/sources.js';
import { nameKey } from './entity.js';

/** The SQL of a workspace, read only as far as it is needed. */
export interface Graph {
  /** The models read so far. */
  models: Model[];
  /** The names that SQL files give to their models, read or not. */
  filed: string[];
  isFiled(name: string): boolean;
  defining(name: string): Model[];
  reading(name: string): Model[];
  add(files: Source[]): void;
  /** Reads the files that are named after these models. */
  open(names: string[]): Promise<void>;
  /** Searches for the files that read or make these tables, and reads them. */
  load(names: string[]): Promise<void>;
}

const SQL_FILES = ['*.sql*', '*.SQL', '*.ddl', '*.hql', '*.ksql', '*.psql', '*.cql', '*.bq'];

const holdsModels = (path: string) => isSql(path) && ['source', 'generated', 'migration'].includes(natureOfPath(path));

function index<T>(lists: Map<string, T[]>, name: string, value: T): void {
  const list = lists.get(nameKey(name)) ?? [];
  list.push(value);
  lists.set(nameKey(name), list);
}

export function graphOf(sources: Sources): Graph {
  const files = new Map<string, FileRef[]>();
  const makers = new Map<string, Model[]>();
  const readers = new Map<string, Model[]>();
  const added = new Set<Source>();
  const searched = new Set<string>();
  const models: Model[] = [];
  const sql = sources.all.filter(({ path }) => isSql(path));
  for (const file of sql) index(files, modelNameOf(file.path), file);

  const add = (read: Source[]) => {
    for (const source of read) {
      if (added.has(source) || !holdsModels(source.path)) continue;
      added.add(source);
      for (const model of modelsOf(source)) {
        models.push(model);
        index(makers, model.name, model);
        for (const table of model.reads) index(readers, table, model);
      }
    }
  };
  return {
    models,
    filed: sql.filter(({ path }) => holdsModels(path)).map(({ path }) => modelNameOf(path)),
    isFiled: (name) => files.has(nameKey(name)),
    add,
    defining: (name) => makers.get(nameKey(name)) ?? [],
    reading: (name) => readers.get(nameKey(name)) ?? [],
    open: async (names) => add(await sources.read(names.flatMap((name) => files.get(nameKey(name)) ?? []))),
    async load(names) {
      const fresh = names.filter((name) => !searched.has(name));
      for (const name of fresh) searched.add(name);
      if (files.size) add(await sources.read(await sources.quoting(fresh, SQL_FILES)));
    },
  };
}
