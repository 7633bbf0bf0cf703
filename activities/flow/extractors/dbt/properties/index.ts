/** What a dbt project says of its columns outside SQL: YAML properties, seeds, docs blocks and fixtures. */

import { get, getText, items, openYaml } from '../../../formats/yaml.js';
import type { Extracted } from '../../../graph/extractor.js';
import { readDocs } from './docs.js';
import { readExposure, readMetrics, readSavedQuery } from './metrics.js';
import { isDisabled, type ProjectView, type Reading } from './project.js';
import { readModel, readSource } from './relations.js';
import { readSeeds } from './seeds.js';
import { readSemanticModels } from './semantic-models.js';
import { readUnitTests } from './unit-tests.js';

export type { ProjectView } from './project.js';

/** It waits only to load the SQL tokenizer, for a project whose unit tests have rows in SQL. */
export async function readProperties(project: ProjectView): Promise<Extracted> {
  const found: Extracted = { paths: [], definitions: [], lists: [], unknowns: [] };
  const reading: Reading = { ...found, project, ids: new Map() };
  const settings = openYaml(project.projectFile, found.unknowns);
  const files = project.yaml.flatMap(
    (file) => (file.path !== project.projectFile.path && openYaml(file, found.unknowns)) || [],
  );
  const section = (key: string) => files.flatMap((file) => items(get(file, key)));
  const enabled = (key: string) => section(key).filter((entry) => !isDisabled(entry));

  const docs = readDocs(project.docs);
  const seeds = section('seeds');
  readSeeds(reading, settings, new Map(seeds.map((seed) => [project.findModel(getText(seed, 'name') ?? ''), seed])));
  for (const source of section('sources')) readSource(reading, docs, source);
  for (const model of [...seeds, ...section('snapshots'), ...section('models')]) readModel(reading, docs, model);
  await readUnitTests(reading, section('unit_tests'));

  const layer = readSemanticModels(reading, enabled('semantic_models'));
  readMetrics(reading, layer, enabled('metrics'));
  for (const saved of enabled('saved_queries')) readSavedQuery(reading, layer, saved);
  for (const exposure of enabled('exposures')) readExposure(reading, layer, exposure);

  const read = [...files, ...docs.blocks.values()].map(({ file }) => file.path);
  return { ...found, paths: [...new Set([...found.paths, ...read])] };
}
