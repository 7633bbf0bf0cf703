import type { Tree } from '../store/tree.js';

const KINDS: Record<string, RegExp> = {
  dbt: /(^|\/)dbt_project\.ya?ml$/m,
  sql: /\.sql$/m,
  migrations: /(^|\/)(\w*migrations?|migrate|alembic)\//m,
  protobuf: /\.proto$/m,
  avro: /\.(avsc|avdl)$/m,
  thrift: /\.thrift$/m,
  'json-schema': /[./]schema\.json$/m,
  python: /\.py$/m,
  go: /\.go$/m,
  typescript: /\.tsx?$/m,
  javascript: /\.[cm]?jsx?$/m,
  java: /\.java$/m,
  rust: /\.rs$/m,
  cpp: /\.(cc|cpp|cxx|hpp)$/m,
};

/** What a repository is, going by the names of its files. */
export async function guessRepoKinds(tree: Tree): Promise<string[]> {
  const listing = (await tree.paths()).join('\n');
  return Object.entries(KINDS)
    .filter(([, pattern]) => pattern.test(listing))
    .map(([kind]) => kind);
}
