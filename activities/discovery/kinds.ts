import type { Tree } from '../store/tree.js';
import { LANGUAGES } from '../syntax/languages/index.js';

const KINDS: [string, RegExp][] = [
  ['dbt', /(^|\/)dbt_project\.ya?ml$/],
  ['sql', /\.sql$/],
  ['migrations', /(^|\/)(\w*migrations?|migrate|alembic)\//],
  ['avro', /\.(avsc|avdl)$/],
  ['json-schema', /[./]schema\.json$/],
  ...LANGUAGES.flatMap(({ labels = {} }) => Object.entries(labels)),
];

/** What a repository is, going by the names of its files. */
export async function guessRepoKinds(tree: Tree): Promise<string[]> {
  const paths = await tree.paths();
  return KINDS.filter(([, pattern]) => paths.some((path) => pattern.test(path))).map(([kind]) => kind);
}
