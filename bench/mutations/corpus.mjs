/** What the mutations start from: the fixtures here, the examples, and the strings in each format's tests. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tokenizer, tokTypes } from 'acorn';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const read = (path) => readFileSync(join(ROOT, path), 'utf8');

function listFiles(path) {
  if (statSync(join(ROOT, path)).isFile()) return [path];
  const names = readdirSync(join(ROOT, path)).sort();
  return names.flatMap((name) => listFiles(`${path}/${name}`));
}

/** A fixture holds several files, each under a line `==> path <==`. */
function readFixture(name) {
  const [, ...parts] = read(`bench/mutations/fixtures/${name}.txt`).split(/^==> (.+) <==\n/m);
  return Object.fromEntries(parts.flatMap((part, at) => (at % 2 ? [] : [[part, parts[at + 1]]])));
}

const readExample = (folder, pattern) =>
  Object.fromEntries(
    listFiles(`examples/${folder}`)
      .filter((path) => pattern.test(path))
      .map((path) => [path.slice(`examples/${folder}/`.length), read(path)]),
  );

const isText = ({ type, value }) => [tokTypes.string, tokTypes.template].includes(type) && value.length > 12;

const readStrings = (...paths) =>
  paths
    .flatMap(listFiles)
    .flatMap((path) => [...tokenizer(read(path), { ecmaVersion: 'latest' })].filter(isText))
    .map(({ value }) => value)
    .filter((text) => !/^\.\.?\//.test(text));

const extractors = (...names) => names.map((name) => `test/activities/flow/extractors/${name}`);
const alone = (files) => Object.entries(files).map(([path, text]) => ({ [path]: text }));

/** By format: the reader in `readers.mjs`, the projects to mutate, the texts to splice in, and its share of the cases. */
export function readCorpus() {
  const format = (reader, projects, tests, share = 1) => ({ reader, projects, donors: readStrings(...tests), share });
  const flow = (name, tests, share, ...more) => format('flow', [readFixture(name), ...more], tests, share);
  const sentences = readStrings('test/cli/requests/sentences.ts').map((text) => ({ sentence: text }));
  const rides = readExample('rides/analytics', /(dbt_project\.yml|\.sql|models\/.*\.yml)$/);
  const requests = alone({ ...readFixture('requests'), ...readExample('shop/requests', /\.yaml$/) });
  return {
    dbt: flow('dbt', ['test/activities/flow/jinja', ...extractors('dbt')], 3, readFixture('dbt'), rides),
    dataform: flow('dataform', extractors('dataform'), 2),
    sqlmesh: flow('sqlmesh', extractors('sqlmesh'), 2),
    lookml: flow('lookml', extractors('lookml')),
    sql: flow('sql', extractors('plain-sql'), 2),
    notebooks: flow('notebooks', ['test/activities/syntax/embedded-sql.test.ts']),
    records: flow('records', extractors('protobuf', 'avro', 'json-schema', 'bigquery'), 3),
    migrations: flow('migrations', ['test/activities/migrations']),
    'code-owners': format('codeOwners', [readFixture('code-owners')], ['test/activities/forge/code-owners.test.ts']),
    sentences: format('request', sentences, ['test/cli/requests/sentences.ts']),
    requests: format('request', [...requests, requests[0], requests[0]], ['test/cli/requests/files.test.ts']),
    settings: format(
      'settings',
      alone({ ...readFixture('settings'), 'fieldwork.yaml': read('examples/rides/fieldwork.yaml') }),
      ['test/cli/init'],
    ),
  };
}
