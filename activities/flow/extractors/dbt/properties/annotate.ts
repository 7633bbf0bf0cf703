/** What a project's YAML says of each column, whether it has an entry yet or not. */
import { isObject } from '../../../formats/json-tree.js';
import { copyPersonalTag, listClaims, nestUnder, type Settings } from '../../../formats/labels.js';
import { Lead, mergeYaml, toPlain } from '../../../formats/merge-yaml.js';
import { Refusal } from '../../../formats/new-columns.js';
import { isSameName, unquoteName } from '../../../formats/spelling.js';
import { asText, get, getText, items, locate, openYaml, type Value } from '../../../formats/yaml.js';
import type { Amendment, Annotator } from '../../../graph/annotations.js';
import type { Edit, Unknown } from '../../../source/place.js';
import { spellName } from '../../../sql/words.js';
import { findTestsKey, listTests, writeTest } from './column-tests.js';
import { escapeJinja, readDocs, renderDescription } from './docs.js';
import { findHome, type NamedNode } from './new-entries.js';
import { hasJinja, type ProjectView } from './project.js';

const TAGS = ['meta', 'tags', 'policy_tags'];

function readTags(entry: Value | undefined): Settings {
  const pick = (from: Value | undefined) => Object.fromEntries(TAGS.map((key) => [key, toPlain(get(from, key))]));
  return { ...pick(entry), config: pick(get(entry, 'config')) };
}

/** The entries of each relation, by its id: a version's before its model's. */
function indexEntries(project: ProjectView, files: Value[]) {
  const owners = new Map<string | undefined, Value[]>();
  const calls = new Map<string | undefined, string>();
  const listSection = (key: string) => files.flatMap((file) => items(get(file, key)));
  const readName = (entry: Value) => getText(entry, 'name') ?? '';
  const models = ['models', 'seeds', 'snapshots'].flatMap(listSection);
  for (const model of models) {
    const versions = items(get(model, 'versions'));
    if (!versions.length) owners.set(project.findModel(readName(model)), [model]);
    for (const version of versions) {
      const id = project.findModel(readName(model), getText(version, 'v'));
      owners.set(id, [version, model]);
      calls.set(id, `ref('${readName(model)}', v='${getText(version, 'v')}')`);
    }
  }
  for (const source of listSection('sources')) {
    for (const table of items(get(source, 'tables'))) {
      const id = project.findSource(readName(source), readName(table));
      owners.set(id, [table]);
      calls.set(id, `source('${readName(source)}', '${readName(table)}')`);
    }
  }
  return { owners, calls, hasTemplatedName: models.some((model) => hasJinja(readName(model))) };
}

/** All that is learnt from the whole project, which only a request to annotate needs. */
function survey(project: ProjectView) {
  const faults: Unknown[] = [];
  const files = project.yaml.flatMap(
    (file) => (file.path !== project.projectFile.path && openYaml(file, faults)) || [],
  );
  const index = indexEntries(project, files);
  const columns = [...index.owners.values()].flat().flatMap((owner) => items(get(owner, 'columns')));
  const count = (has: (entry: Value) => unknown) => columns.filter(has).length;
  const required = get(openYaml(project.projectFile, []), 'require-dbt-version');
  const [, major = 0, minor = 0] =
    /(?:>=?|^=?)\s*(\d+)\.(\d+)/.exec(String(toPlain(required) ?? ''))?.map(Number) ?? [];
  const oldest = major * 100 + minor;
  const [newer, older] = [count((entry) => get(entry, 'data_tests')), count((entry) => get(entry, 'tests'))];
  const nestsArguments = oldest > 110 || files.some(({ file }) => /^\s+arguments:\s*\n\s+(?!-)\w+:/m.test(file.text));
  const [inConfig, beside] = [count((entry) => get(entry, 'config', 'meta')), count((entry) => get(entry, 'meta'))];
  return {
    ...index,
    files,
    columns,
    faults,
    nestsArguments,
    docs: readDocs(project.docs),
    // An older dbt passes over the newer keys in silence.
    testsKey: older > newer || (!newer && oldest > 0 && oldest < 108) ? 'tests' : 'data_tests',
    keepsMetaInConfig: inConfig + beside ? inConfig >= beside : nestsArguments || oldest >= 110,
  };
}

/** Whether a version takes a column from its model's list. */
function inherits(version: Value | undefined, column: string): boolean {
  const rule = items(get(version, 'columns')).find((item) => get(item, 'include') ?? get(item, 'exclude'));
  const has = (key: string) => items(get(rule, key)).some((item) => isSameName(asText(item) ?? '', column));
  return items(get(rule, 'include')).length ? has('include') : !has('exclude');
}

function findEntry([own, model]: Value[], column: string): Value | undefined {
  return [own, inherits(own, column) ? model : undefined]
    .flatMap((owner) => items(get(owner, 'columns')))
    .find((entry) => isSameName(unquoteName(getText(entry, 'name') ?? ''), column));
}

/** Gives the annotator of a model, a seed, a snapshot or a source, by its id. */
export function createAnnotators(project: ProjectView, nodes: NamedNode[]): (id: string) => Annotator {
  let surveyed: ReturnType<typeof survey> | undefined;
  const getSurvey = () => {
    surveyed ??= survey(project);
    return surveyed;
  };
  const findNode = (id: string) => nodes.find((node) => node.id === id);

  /** dbt refuses a column that has `meta` or `tags` both under `config` and beside it. */
  function tagAsPersonal(entry: Value | undefined, wanted: string): Settings {
    const { columns, keepsMetaInConfig } = getSurvey();
    const usual = nestUnder([...(keepsMetaInConfig ? ['config'] : []), 'meta', 'pii'], wanted);
    const tag = copyPersonalTag(columns.map(readTags), wanted) ?? usual;
    const inner = isObject(tag.config) ? tag.config : tag;
    const [key = ''] = Object.keys(inner);
    return get(entry, 'config', key) ? { config: inner } : get(entry, key) ? inner : tag;
  }

  function compose(owners: Value[], entry: Value | undefined, amendment: Amendment): Settings {
    const { column, description, template, lead, personal, tests } = amendment;
    const { testsKey, nestsArguments, calls } = getSurvey();
    const spellCall = (id: string) => calls.get(id) ?? (findNode(id) && `ref('${findNode(id)?.name}')`);
    const stated = listTests(project, owners, column, entry);
    const key = findTestsKey(entry) ?? items(get(owners[0], 'columns')).map(findTestsKey).find(Boolean) ?? testsKey;
    return {
      description: template ?? (description ? escapeJinja(description) : lead && new Lead(escapeJinja(lead))),
      ...(personal && tagAsPersonal(entry, personal.class)),
      [key]: tests?.map((test) => writeTest(project, { nestsArguments, spellCall }, test, stated)),
    };
  }

  /** A test names the column in SQL, so one that is no plain word needs its quotes. */
  function nameEntry(name: string): Settings {
    const isReserved = project.dialect !== 'snowflake' && spellName(name, '', project.dialect) !== name;
    return { name, ...((isReserved || !/^[\p{L}_][\p{L}\d_]*$/u.test(name)) && { quote: true }) };
  }

  function write(id: string, amendments: Amendment[]): Edit[] {
    const { owners, files, faults, hasTemplatedName } = getSurvey();
    const [own, node] = [owners.get(id) ?? [], findNode(id)];
    const [edits, columns]: [Edit[], Settings[]] = [[], []];
    for (const amendment of amendments) {
      const entry = findEntry(own, amendment.column);
      const settings = compose(own, entry, amendment);
      if (entry) edits.push(...mergeYaml(entry, settings));
      else columns.push({ ...nameEntry(amendment.column), ...settings });
    }
    if (!columns.length) return edits;
    if (own[0]) return [...edits, ...mergeYaml(own[0], { columns })];
    if (!node || faults.length || hasTemplatedName)
      throw new Refusal('Its entry may stand in YAML that could not be read, and dbt refuses a second one.');
    return findHome(project, files, nodes, node).add({ name: node.name, columns });
  }

  return (id) => ({
    label: 'the YAML columns',
    read(column) {
      const { owners, files, docs } = getSurvey();
      const [own, node] = [owners.get(id) ?? [], findNode(id)];
      const entry = findEntry(own, column);
      const named = get(entry ?? own[0], 'name') ?? own[0];
      const place = named ? locate(named) : node && findHome(project, files, nodes, node).place;
      const written = getText(entry, 'description')?.trim() ?? '';
      return (
        place && {
          place,
          isWritten: entry !== undefined,
          description: renderDescription(docs, written),
          template: hasJinja(written) ? written : undefined,
          labels: listClaims(readTags(entry)),
          tests: listTests(project, own, column, entry).flatMap(({ test }) => test ?? []),
        }
      );
    },
    write: (amendments) => write(id, amendments),
  });
}
