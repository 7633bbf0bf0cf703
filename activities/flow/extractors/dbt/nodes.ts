/** A project's models, seeds, snapshots, tests and analyses, with the settings that YAML gives each. */
import { posix } from 'node:path';
import { type Parsed, tryTemplate } from '../../jinja/parse.js';
import type { Statement } from '../../jinja/syntax.js';
import { Dict, toName, type Value } from '../../jinja/values.js';
import { makePlace, type Place, type TextFile } from '../../source/place.js';
import { asDict, asList, asName, locateLiteral, readBlocks, readResources, wholeFile } from './files.js';
import type { Project, ProjectFile } from './projects.js';

export interface Node {
  id: string;
  kind: 'model' | 'seed' | 'snapshot' | 'test' | 'analysis';
  name: string;
  version?: string;
  /** It is what `ref()` gives with no version. */
  latest: boolean;
  project: Project;
  place: Place;
  folders: string[];
  /** Absent if it could not be read. */
  file?: TextFile;
  /** From the project's folders and the node's properties, with any Jinja in it not yet rendered. */
  config: Map<string, Value>;
  properties?: TextFile;
  /** Absent for seeds and Python models. */
  parse?(): Parsed<Statement[]>;
}

/** An entry under `models:`, `sources:` and the like. */
export interface Resource {
  name: string;
  entry: Dict;
  file: TextFile;
}

/** Settings whose value is a mapping, and which without their `+` would pass for a folder. */
const MAPPING_SETTINGS = ['partition_by', 'snapshot_meta_column_names'];

export const listResources = ({ files }: Project, section: string): Resource[] =>
  files.flatMap(({ kind, file }) => {
    if (kind !== 'properties' || !file) return [];
    return asList(readResources(file).get(section)).flatMap((each) => {
      const name = asName(asDict(each).get('name'));
      return name ? [{ name, entry: asDict(each), file }] : [];
    });
  });

export function createNodes(project: Project): Node[] {
  const levels = new Map<Dict, [string, Value][]>();
  const readLevel = (level: Dict) => {
    const settings =
      levels.get(level) ??
      level.items().flatMap(([key, value]): [string, Value][] => {
        const name = toName(key);
        const isSetting = name.startsWith('+') || !(value instanceof Dict) || MAPPING_SETTINGS.includes(name);
        return isSetting ? [[name.replace(/^\+/, ''), value]] : [];
      });
    levels.set(level, settings);
    return settings;
  };

  const create = (kind: Node['kind'], name: string, source: ProjectFile, resource?: Resource, version?: Dict): Node => {
    const { path, folders, file } = source;
    const number = asName(version?.get('v'));
    let level = asDict(project.settings.get(`${kind}s`));
    const config = new Map(readLevel(level));
    for (const step of [project.name, ...folders, name]) {
      const inner = level.get(step);
      if (!(inner instanceof Dict)) break;
      level = inner;
      for (const [key, value] of readLevel(level)) config.set(key, value);
    }
    for (const entry of [resource?.entry, version]) {
      for (const [key, value] of asDict(entry?.get('config')).items()) config.set(toName(key), value);
    }
    return {
      id: `${project.id}:${kind}:${name}${number ? `.v${number}` : ''}`,
      kind,
      name,
      version: number,
      latest: !number || number === findLatestVersion(resource),
      project,
      place: file ? wholeFile(file) : makePlace({ repo: project.file.repo, path }, 0),
      folders,
      file,
      config,
      properties: resource?.file,
      parse: file && path.endsWith('.sql') ? () => tryTemplate(file.text, wholeFile(file), file) : undefined,
    };
  };

  const index = (section: string) => new Map(listResources(project, section).map((each) => [each.name, each]));
  const [models, seeds, snapshots] = [index('models'), index('seeds'), index('snapshots')];
  const versions = indexVersions([...models.values()]);

  const fromFiles = project.files.flatMap((source): Node[] => {
    const { kind, file, path } = source;
    const stem = posix.parse(path).name;
    if (kind === 'test' || kind === 'analysis') return [create(kind, stem, source)];
    if (kind === 'seed') return [create(kind, stem, source, seeds.get(stem))];
    if (kind === 'model') {
      const [resource, version] = versions.get(stem) ?? [models.get(stem)];
      return [create(kind, resource?.name ?? stem, source, resource, version)];
    }
    if (kind !== 'snapshot' || !file) return [];
    return readBlocks(file).content.flatMap((block) => {
      if (block.type !== 'block' || block.keyword !== 'snapshot') return [];
      const node = create(kind, block.name, source, snapshots.get(block.name));
      return [{ ...node, place: block.whole ?? node.place, parse: () => ({ content: block.body }) }];
    });
  });

  const fromYaml = [...snapshots.values()].flatMap((resource): Node[] => {
    const { name, entry, file } = resource;
    const relation = asName(entry.get('relation'));
    const source = relation && project.files.find(({ path }) => path === file.path);
    if (!source) return [];
    const place = locateLiteral(entry.get('relation')) ?? wholeFile(file);
    const parse = () => tryTemplate(`select * from {{ ${relation} }}`, place);
    return [{ ...create('snapshot', name, source, resource), place, parse }];
  });
  return [...fromFiles, ...fromYaml];
}

function findLatestVersion(resource?: Resource): string | undefined {
  const numbers = asList(resource?.entry.get('versions')).flatMap((each) => asName(asDict(each).get('v')) ?? []);
  const highest = numbers.sort((a, b) => a.localeCompare(b, 'en', { numeric: true })).at(-1);
  return asName(resource?.entry.get('latest_version')) ?? highest;
}

/** Each version of a model, by the names that its file may have. */
function indexVersions(models: Resource[]): Map<string, [Resource, Dict]> {
  const byStem = new Map<string, [Resource, Dict]>();
  for (const model of models) {
    const latest = findLatestVersion(model);
    for (const version of asList(model.entry.get('versions')).map(asDict)) {
      const [number, definedIn] = [asName(version.get('v')), asName(version.get('defined_in'))];
      byStem.set(definedIn ?? `${model.name}_v${number}`, [model, version]);
      if (!definedIn && number === latest && !byStem.has(model.name)) byStem.set(model.name, [model, version]);
    }
  }
  return byStem;
}
