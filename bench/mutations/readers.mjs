/** Each reader hands a case to the built product as a run would, and gives back the texts that came of it. */
import { createHash } from 'node:crypto';
import { readNumberedBlocks } from '../../dist/activities/compatibility/numbered.js';
import { buildFlow } from '../../dist/activities/flow/index.js';
import { findUses } from '../../dist/activities/flow/questions/impact.js';
import { findReviewers } from '../../dist/activities/forge/code-owners.js';
import { listSeries, listSeriesPaths } from '../../dist/activities/migrations/index.js';
import { withEntry } from '../../dist/activities/ship/changelog.js';
import { readCode } from '../../dist/activities/syntax/comments.js';
import { findNewError } from '../../dist/activities/syntax/parses.js';
import { listScripts } from '../../dist/activities/workspace/scripts.js';
import { parseYaml } from '../../dist/activities/workspace/yaml.js';
import { listActionsJobs } from '../../dist/cli/init/recognisers/ci-actions.js';
import { listGitlabJobs } from '../../dist/cli/init/recognisers/ci-gitlab.js';
import { openProject, parseSettings } from '../../dist/cli/init/recognisers/project.js';
import { readManifest } from '../../dist/cli/init/recognisers/python-manifest.js';
import { readDocuments } from '../../dist/cli/requests/documents.js';
import { readSentence } from '../../dist/cli/requests/sentence/index.js';
import { readTable } from '../../dist/cli/requests/table.js';
import { BadInput } from '../../dist/contracts/bad-input.js';
import { template } from '../../dist/contracts/template.js';
import { FORGE_KINDS, workspace } from '../../dist/contracts/workspace.js';
import { TEMPLATES } from '../../dist/workflows/templates/index.js';

const templates = TEMPLATES.map((source) => template.parse(source));
const COLUMN = { name: 'gift_note', type: 'string', description: 'A note.', nullable: true };

/** What a person wrote may be refused. What a repository holds may not: it is unknown at worst. */
async function unlessRefused(read) {
  try {
    return await read();
  } catch (error) {
    if (error instanceof BadInput) return error.message;
    throw error;
  }
}

const toTree = (files) => ({
  readAll: async (paths) =>
    new Map(paths.filter((path) => Object.hasOwn(files, path)).map((path) => [path, Buffer.from(files[path])])),
});

/** Works out the edits that a draft could ask of a list of columns. */
function editList(list) {
  const { name } = list.columns.find((column) => column.name === 'ship_code') ?? list.columns[0] ?? {};
  if (name === undefined) return [];
  const changes = [{ does: 'drop' }, { does: 'rename', to: 'code' }, { does: 'retype', type: 'int64' }];
  const purpose = { does: 'add', names: [COLUMN.name], like: name };
  return [
    list.columns.map(({ name, type }) => [name, type]),
    list.listValues?.(name),
    list.add?.([COLUMN], name, undefined, purpose),
    list.migrate?.([{ does: 'drop', name }], purpose),
    changes.map((change) => list.alter?.({ ...change, name })),
  ];
}

async function flow({ files, path, before }) {
  const paths = Object.keys(files);
  const toFile = (each) => {
    const text = files[each];
    return { repo: 'r', path: each, text, id: createHash('sha1').update(text, 'utf16le').digest('hex') };
  };
  const read = async (wanted) => wanted.filter((each) => paths.includes(each)).map(toFile);
  const programs = paths.filter((each) => /\.(py|ts|ipynb)$/.test(each));
  const built = await buildFlow([{ name: 'r', paths, read, programs }]);
  const relations = [...built.relations];
  const queries = relations.flatMap((relation) => built.resolve(relation));
  const starts = relations.flatMap((each) =>
    built.resolveShape(each).columns.filter(({ name }) => name === 'ship_code'),
  );
  const isMutated = ({ place }) => place.path === path;
  const series = listSeries(await read(listSeriesPaths(paths, () => true)));
  return [
    [...built.unknowns, ...queries.flatMap(({ unknowns }) => unknowns)].map(({ cause }) => cause),
    queries.map(({ sql }) => sql.text),
    relations.map(({ name }) => name),
    findUses(built, starts).map(({ column, cause }) => [column, cause]),
    relations
      .flatMap(({ lists }) => lists.filter(isMutated).slice(0, 5))
      .slice(0, 20)
      .map(editList),
    series.map(({ tool }) => tool.models?.paths.test(path) && tool.models.read(toFile(path)).length),
    readNumberedBlocks(toFile(path)).map(({ name }) => name),
    readCode(toFile(path)),
    findNewError(path, before, files[path]),
  ];
}

function codeOwners({ files }) {
  const paths = ['models/marts/orders.sql', 'docs/My Notes/a.md', 'parcel.proto'];
  return Promise.all(FORGE_KINDS.map((kind) => findReviewers(toTree(files), paths, kind)));
}

const request = ({ files, path }) =>
  unlessRefused(() => {
    if (path === 'sentence') return readSentence(files[path], templates);
    return (path.endsWith('.csv') ? readTable : readDocuments)(files[path], path, templates);
  });

function settings({ files, path }) {
  const text = files[path];
  if (path === 'fieldwork.yaml') return unlessRefused(() => parseYaml(workspace, text, path));
  if (path.endsWith('.sh')) return listScripts(text);
  if (path.endsWith('.md')) return withEntry(text, 'Unreleased', '- Add `gift_note`.');
  if (path.endsWith('.yml')) return [listActionsJobs, listGitlabJobs].map((list) => list(parseSettings(text), 'main'));
  return readManifest(openProject(toTree(files), [path], 'main'));
}

export const READERS = { flow, codeOwners, request, settings };
