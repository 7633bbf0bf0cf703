/** The entries under `models:`, `seeds:`, `snapshots:` and `sources:`. */
import { isSeq } from 'yaml';
import { asFlag, asText, get, getText, items, locate, locateKey, type Value } from '../../../formats/yaml.js';
import { insertItems } from '../../../formats/yaml-edit.js';
import type { Addition } from '../../../graph/extractor.js';
import { type ColumnEntry, describeRelation, readColumnEntries } from './columns.js';
import { readConstraints, readDataTests, readUse } from './data-tests.js';
import type { Docs } from './docs.js';
import { getSetting, hasJinja, type Reading } from './project.js';

/** `owners` are a model's entry, or a version's and then its model's. A contract that a template switches counts. */
function isContractEnforced({ project }: Reading, id: string, owners: Value[]): boolean {
  if (project.hasContract?.(id)) return true;
  const stated = owners.map((owner) => get(getSetting(owner, 'contract'), 'enforced')).find(Boolean);
  return stated !== undefined && asFlag(stated) !== false;
}

/** dbt passes over an entry for what is missing or disabled, but a name that a template builds may be anything. */
function noteUnmatched(reading: Reading, ...entries: Value[]): void {
  const name = entries.map((entry) => get(entry, 'name')).find((value) => hasJinja(asText(value) ?? ''));
  if (name) reading.unknowns.push({ place: locate(name), cause: "the entry's name is built by a template" });
}

function readChecks(reading: Reading, id: string, owners: Value[], columns: ColumnEntry[]): void {
  readDataTests(reading, id, owners, columns);
  readConstraints(reading, id, owners, columns);
}

/** A version's `include` list, if it has one, and otherwise its `exclude` list. */
function readSelection(version: Value): { list?: Value; includes: boolean; names: Map<string | undefined, Value> } {
  const rule = items(get(version, 'columns')).find((item) => get(item, 'include') ?? get(item, 'exclude'));
  const includes = isSeq(get(rule, 'include')?.node);
  const list = get(rule, includes ? 'include' : 'exclude');
  return { list, includes, names: new Map(items(list).map((item) => [asText(item), item])) };
}

function readVersions(reading: Reading, docs: Docs, model: Value, name: string): void {
  const common = readColumnEntries(reading, model);
  const versions = items(get(model, 'versions')).map((version) => ({ version, ...readSelection(version) }));
  for (const { version, includes, names } of versions) {
    const id = reading.project.findModel(name, getText(version, 'v'));
    if (!id) continue;
    const own = readColumnEntries(reading, version);
    const replaced = new Set(own.map((column) => column.name));
    const inherited = common.filter((column) => names.has(column.name) === includes && !replaced.has(column.name));
    const columns = [...inherited, ...own];
    // The model's list is every version's, so a new entry is included and excluded as its precedent is.
    const alsoAdd = (added: string[], like: ColumnEntry): Addition[] =>
      (own.includes(like) ? [] : versions).flatMap((other) => {
        const item = other.names.get(like.name);
        if (!item || !other.list || (other.includes && other.version !== version)) return [];
        return insertItems(
          other.list,
          item,
          added.map((text) => ({ text, like: item.node })),
        );
      });
    const isEnforced = isContractEnforced(reading, id, [version, model]);
    describeRelation(reading, docs, { id, columns, isEnforced, alsoAdd }, version);
    readChecks(reading, id, [version, model], columns);
  }
}

export function readModel(reading: Reading, docs: Docs, model: Value): void {
  const name = getText(model, 'name') ?? '';
  const nested = get(model, 'semantic_model') ?? get(model, 'metrics');
  if (nested) reading.unknowns.push({ place: locateKey(nested), cause: "metrics inside a model's entry are not read" });
  if (items(get(model, 'versions')).length) {
    readVersions(reading, docs, model, name);
    return;
  }
  const id = reading.project.findModel(name);
  if (!id) {
    noteUnmatched(reading, model);
    return;
  }
  const columns = readColumnEntries(reading, model);
  describeRelation(reading, docs, { id, columns, isEnforced: isContractEnforced(reading, id, [model]) }, model);
  readChecks(reading, id, [model], columns);
  readUse(reading, id, 'logic', 'the time spine', get(model, 'time_spine', 'standard_granularity_column'));
}

export function readSource(reading: Reading, docs: Docs, source: Value): void {
  for (const table of items(get(source, 'tables'))) {
    const id = reading.project.findSource(getText(source, 'name') ?? '', getText(table, 'name') ?? '');
    if (!id) {
      noteUnmatched(reading, source, table);
      continue;
    }
    const columns = readColumnEntries(reading, table);
    describeRelation(reading, docs, { id, columns }, table);
    readDataTests(reading, id, [table], columns);

    const freshness = getSetting(table, 'freshness');
    // `freshness: null` takes a table out of its source's check.
    const inherited = freshness && !get(freshness, 'warn_after') && !get(freshness, 'error_after') ? undefined : source;
    const loadedAt = getSetting(table, 'loaded_at_field') ?? getSetting(inherited, 'loaded_at_field');
    const filter = get(freshness, 'filter') ?? get(getSetting(inherited, 'freshness'), 'filter');
    readUse(reading, id, 'logic', 'loaded_at_field', loadedAt);
    readUse(reading, id, 'logic', 'the freshness filter', filter);
  }
}
