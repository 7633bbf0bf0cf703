import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { type ProjectView, readProperties } from '../../../../../../activities/flow/extractors/dbt/properties/index.js';
import type { ColumnList, NewColumn } from '../../../../../../activities/flow/graph/extractor.js';
import { applyEdits, type Place } from '../../../../../../activities/flow/source/place.js';

export const lines = (...parts: string[]) => `${parts.join('\n')}\n`;

/** Reads files as a project in which every name but `missing` is a model, whose id is its name. */
export async function readProject(given: Record<string, string>, view: Partial<ProjectView> = {}) {
  const texts: Record<string, string> = { 'dbt_project.yml': 'name: library\n', ...given };
  const toFile = (path: string) => {
    const text = texts[path] ?? '';
    return { repo: 'warehouse', path, text, id: createHash('sha1').update(text).digest('hex') };
  };
  const files = (pattern: RegExp) =>
    Object.keys(texts)
      .filter((path) => pattern.test(path))
      .map(toFile);
  const found = await readProperties({
    repo: 'warehouse',
    id: 'library',
    dialect: 'duckdb',
    projectFile: toFile('dbt_project.yml'),
    yaml: files(/\.yml$/),
    docs: files(/\.md$/),
    seeds: files(/^seeds\//).map((file) => ({ id: posix.parse(file.path).name, file })),
    fixtures: files(/fixtures\//),
    findModel: (name, version) => (name === 'missing' ? undefined : version ? `${name}.v${version}` : name),
    findSource: (source, table) => `${source}.${table}`,
    listVersions: () => [],
    ...view,
  });
  const textAt = ({ path, start, end }: Place) => texts[path]?.slice(start, end);

  /** The files that change when some lists gain a column, or else the refusal. */
  function add(like: string, column: Partial<NewColumn> = {}, pick: (list: ColumnList) => boolean = () => true) {
    const lists = found.lists.filter(
      (list) => pick(list) && list.columns.some(({ name }) => name.toLowerCase() === like),
    );
    const additions = lists.flatMap((list) => list.add?.([{ name: 'shelf', nullable: true, ...column }], like) ?? []);
    const edits = additions.flatMap((addition) => ('edits' in addition ? addition.edits : []));
    const edit = (path: string) =>
      applyEdits(
        texts[path] ?? '',
        edits.filter((it) => it.path === path),
      );
    const changed: Record<string, string> = Object.fromEntries(edits.map(({ path }) => [path, edit(path)]));
    return additions.find((addition) => 'refusal' in addition) ?? changed;
  }

  return {
    ...found,
    textAt,
    add,
    /** Each list, with its columns as they are written at their places. */
    summary: found.lists.map(
      ({ relation, role, label, columns }) =>
        `${relation} ${role} in ${label}: ${columns.map(({ place }) => textAt(place)).join(' ')}`,
    ),
    /** A definition's SQL, with ids for the names of its relations. */
    sql(name: string) {
      const query = found.definitions.find((definition) => definition.name === name)?.query;
      return query?.variants[0]?.text.replace(/\bs\.t\d+/g, (table) => `<${query.relations[table]}>`);
    },
  };
}
