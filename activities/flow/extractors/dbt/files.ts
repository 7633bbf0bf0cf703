/** Macro files and YAML files as templates see them, each parsed once for its blob. */
import { LRUCache } from 'lru-cache';
import { isAlias, isMap, isNode, isScalar, isSeq } from 'yaml';
import { parseYamlFile } from '../../formats/yaml.js';
import { type Parsed, parseBlocks, tryTemplate } from '../../jinja/parse.js';
import { Text } from '../../jinja/text.js';
import { Dict, toName, type Value } from '../../jinja/values.js';
import { explainLimit } from '../../jinja/variants.js';
import { makePlace, type Place, type TextFile } from '../../source/place.js';

/** Characters of source, in each cache. */
const CACHE_SIZE = 30_000_000;

export const wholeFile = (file: TextFile) => makePlace(file, 0, file.text.length);

function cacheByBlob<T extends object>(parse: (file: TextFile) => T) {
  const cache = new LRUCache<string, T>({ maxSize: CACHE_SIZE });
  return (file: TextFile): T => {
    const key = `${file.repo}\n${file.path}\n${file.id}`;
    const parsed = cache.get(key) ?? parse(file);
    cache.set(key, parsed, { size: file.text.length + 100 });
    return parsed;
  };
}

export const readBlocks = cacheByBlob((file) => tryTemplate(file.text, wholeFile(file), file, parseBlocks));

/** The rest of a property file is prose and columns, which rendering has no use for. */
const RESOURCE_KEYS = ['name', 'config', 'tables', 'versions', 'v', 'latest_version', 'defined_in', 'relation'];
const TABLE_KEYS = ['identifier', 'schema', 'database'];

function trimResources(resources: Value): Value {
  return asList(resources).map((resource) => {
    const kept = asDict(resource)
      .items()
      .filter(([key]) => [...RESOURCE_KEYS, ...TABLE_KEYS].includes(toName(key)));
    return new Dict(kept.map(([key, value]) => [key, toName(key) === 'tables' ? trimTables(value) : value]));
  });
}

const trimTables = (tables: Value) =>
  asList(tables).map((table) => new Dict(['name', ...TABLE_KEYS].map((key) => [key, asDict(table).get(key)])));

function convertYaml(file: TextFile): Parsed<Dict> {
  const document = parseYamlFile(file);
  // An alias shares its anchor's value, so that a file of nested aliases stays as small as it is written.
  const anchors = new Map<string, Value>();

  const convert = (node: unknown, element?: Place): Value => {
    if (isAlias(node)) return anchors.get(node.source);
    const value = convertNode(node, element);
    if (isNode(node) && node.anchor) anchors.set(node.anchor, value);
    return value;
  };

  const locate = (node: unknown): Place | undefined => {
    if (!isNode(node) || !node.range) return undefined;
    const [start, end] = node.range;
    return makePlace(file, start, start + file.text.slice(start, end).trimEnd().length);
  };

  const convertNode = (node: unknown, element?: Place): Value => {
    if (isSeq(node)) return node.items.map((item) => convert(item, locate(item)));
    if (isMap(node)) {
      // Python takes no list or mapping as a key, and aliases can make one too large to name.
      const pairs = node.items
        .map(({ key, value }): [Value, Value] => [convert(key, element), convert(value, element)])
        .filter(([key]) => !Array.isArray(key) && !(key instanceof Dict));
      const merged = pairs.flatMap(([key, value]) => (toName(key) === '<<' ? [value].flat().reverse() : []));
      const own = pairs.filter(([key]) => toName(key) !== '<<');
      return new Dict([...merged.flatMap((each) => asDict(each).items()), ...own]);
    }
    if (!isScalar(node) || node.value === null) return null;
    if (typeof node.value === 'number' || typeof node.value === 'boolean') return node.value;
    const text = typeof node.value === 'string' ? node.value : (node.source ?? '');
    const [outer, quote] = [locate(node), Number(node.type?.startsWith('QUOTE') ?? false)];
    const place = outer && makePlace(file, outer.start + quote, outer.end - quote);
    return new Text([{ text, origin: place && { kind: 'literal', place, element } }]);
  };

  try {
    // As dbt does, this lets the last of two equal keys win.
    const error = document.errors.find(({ code }) => code !== 'DUPLICATE_KEY');
    const fault = error && { place: makePlace(file, error.pos[0]), cause: 'the YAML does not parse' };
    return { content: asDict(convert(document.contents)), fault };
  } catch (error) {
    return { content: new Dict(), fault: { place: wholeFile(file), cause: explainLimit(error) } };
  }
}

export const readSettings = cacheByBlob(convertYaml);

/** The models, seeds, snapshots and sources that a property file speaks of. */
export const readResources = cacheByBlob((file) => {
  const { content } = convertYaml(file);
  return new Dict(['models', 'seeds', 'snapshots', 'sources'].map((key) => [key, trimResources(content.get(key))]));
});

export const asDict = (value: Value) => (value instanceof Dict ? value : new Dict());

export const asList = (value: Value) => (Array.isArray(value) ? value : []);

/** A scalar as a name. Nothing for what is empty or no scalar. */
export const asName = (value: Value) =>
  (value instanceof Text && !value.gap) || typeof value === 'number' ? toName(value) || undefined : undefined;

/** Where a string was written. */
export const locateLiteral = (value: Value) => (value instanceof Text ? value.parts[0]?.origin?.place : undefined);
