/** Reads a repository's dbt projects, with no dbt, packages or warehouse. */
import { posix } from 'node:path';
import type { Definition, Extracted, Extractor, Repository } from '../../graph/extractor.js';
import { makePlace, type TextFile, type Unknown } from '../../source/place.js';
import { Catalog } from './catalog.js';
import { defineNode } from './definitions.js';
import { asDict, asName, readBlocks, readSettings } from './files.js';
import type { Node } from './nodes.js';
import { type FileKind, findProjects, type Package } from './projects.js';
import { createAnnotators } from './properties/annotate.js';
import { type ProjectView, readProperties } from './properties/index.js';

/** The project file, and the files of macros and snapshots: what is wrong in them belongs to no one query. */
function checkSharedFiles({ file: projectFile, files }: Package): Extracted {
  const [paths, unknowns] = [[] as string[], [] as Unknown[]];
  const note = (path: string, fault?: Unknown) => (fault ? unknowns.push(fault) : paths.push(path));
  note(projectFile.path, readSettings(projectFile).fault);
  for (const { kind, path, file } of files) {
    const isTemplate = kind === 'macro' || kind === 'snapshot';
    if (file && isTemplate) note(path, readBlocks(file).fault);
    else if (!file && (isTemplate || kind === 'properties')) {
      note(path, { place: makePlace({ repo: projectFile.repo, path }, 0), cause: 'the file is too large to read' });
    }
  }
  return { paths, definitions: [], lists: [], unknowns };
}

function findCompiled({ project, place, kind }: Node, compiled: Map<string, TextFile>): TextFile | undefined {
  if (!compiled.size || kind === 'snapshot') return undefined;
  const target = asName(project.settings.get('target-path')) ?? 'target';
  return compiled.get(
    posix.join(project.folder, target, 'compiled', project.name, posix.relative(project.folder, place.path)),
  );
}

function extractNodes(catalog: Catalog, view: ProjectView, compiled: Map<string, TextFile>): Extracted {
  const defined = catalog.nodes.map((node) => defineNode(node, catalog, findCompiled(node, compiled)));
  const implied = new Map<string, Definition>();
  for (const each of defined.flatMap((one) => one.implied)) if (!implied.has(each.id)) implied.set(each.id, each);
  const sources = [...catalog.sources.values()];
  const annotate = createAnnotators(view, catalog.nodes);
  const own = [...defined, ...sources].map(({ definition }) =>
    definition.table ? { ...definition, annotator: annotate(definition.id) } : definition,
  );
  return {
    // A file that gave no SQL is left to the search by name.
    paths: defined.flatMap(({ definition: { query, place } }) =>
      query?.variants.length && place.path.endsWith('.sql') ? [place.path] : [],
    ),
    definitions: [...own, ...implied.values()],
    lists: defined.flatMap(({ lists }) => lists),
    unknowns: [],
  };
}

function viewProject(catalog: Catalog): ProjectView {
  const { id, dialect, statedDialects, file: projectFile, files } = catalog.project;
  const select = (wanted: FileKind) => files.flatMap(({ kind, file }) => (kind === wanted && file ? [file] : []));
  const isEnforced = (node: Node) => asDict(catalog.peekConfig(node, 'contract')).get('enforced') === true;
  const contracts = new Set(catalog.nodes.filter(isEnforced).map((node) => node.id));
  return {
    repo: projectFile.repo,
    id,
    dialect,
    statedDialects,
    projectFile,
    yaml: select('properties'),
    docs: select('docs'),
    fixtures: select('fixture'),
    hasContract: (model) => contracts.has(model),
    seeds: catalog.nodes.flatMap(({ kind, id, file }) => (kind === 'seed' && file ? [{ id, file }] : [])),
    findModel: (name, version) => catalog.resolveRef(name, undefined, version)?.[1].id,
    findSource: (source, table) => catalog.resolveSource(source, table)?.definition.id,
    listVersions: (name) => catalog.listVersions(name),
  };
}

async function extract(repository: Repository): Promise<Extracted> {
  const { projects, packages } = await findProjects(repository);
  const catalogs = projects.map((project) => new Catalog(project));
  for (const catalog of catalogs) catalog.link(catalogs);
  for (const catalog of catalogs) catalog.matchSeeds();
  const compiled = new Map(repository.compiled?.map((file) => [file.path, file]));
  const parts = packages.map(checkSharedFiles);
  for (const catalog of catalogs) {
    const view = viewProject(catalog);
    parts.push(extractNodes(catalog, view, compiled), await readProperties(view));
  }
  // Projects may share a folder, and each then finds the same faults in it.
  const unknowns = parts.flatMap((part) => part.unknowns);
  const byPlace = new Map(unknowns.map((each) => [`${each.place.path} ${each.place.start} ${each.cause}`, each]));
  return {
    paths: [...new Set(parts.flatMap(({ paths }) => paths))],
    definitions: parts.flatMap(({ definitions }) => definitions),
    lists: parts.flatMap(({ lists }) => lists),
    unknowns: [...byPlace.values()],
  };
}

export const dbt: Extractor = { name: 'dbt', reads: 'tables', extract };
