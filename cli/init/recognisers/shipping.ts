import { posix } from 'node:path';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { FORGES } from '../../../activities/forge/forges/index.js';
import type { Tree } from '../../../activities/store/tree.js';
import { guessCategory } from '../../../activities/syntax/categories.js';
import { listOf } from '../../../contracts/bad-input.js';
import type { ForgeKind } from '../../../contracts/workspace.js';

/** What a repository shows of how its changes are shipped. */
export interface Shipping {
  forge?: ForgeKind;
  ci: string[];
  /** Globs of its migrations. */
  migrations: string[];
  changelog?: { path: string; under?: string; entry?: string };
}

const MOST_LISTED = 8;

/** A job that runs only on a label or a merge would be waited for in vain. */
const everyPush = z.object({
  types: listOf(z.string())
    .refine((types) => types.includes('synchronize'))
    .optional(),
});

const actionsWorkflow = z.object({
  name: z.string().optional(),
  on: z.union([
    listOf(z.string()).refine((events) => events.includes('pull_request')),
    z.object({ pull_request: everyPush.nullable() }),
  ]),
  jobs: z.record(z.string(), z.object({ name: z.string().optional(), strategy: z.unknown().optional() })),
});

async function listJobs(tree: Tree, paths: string[], forge: ForgeKind | undefined): Promise<string[]> {
  const files = await tree.readAll(
    paths.filter((path) => /^\.\w+\/workflows\/[^/]+\.ya?ml$|^\.gitlab-ci\.yml$/.test(path)),
  );
  return [...files].flatMap(([path, bytes]) => {
    const document = parseDocument(bytes.toString());
    const content = document.errors.length ? {} : (document.toJS({ maxAliasCount: -1 }) ?? {});
    if (path === '.gitlab-ci.yml')
      return Object.keys(content).filter((job) => !job.startsWith('.') && content[job]?.script);
    const { data } = actionsWorkflow.safeParse(content);
    return Object.entries(data?.jobs ?? {}).map(([id, { name = id, strategy }]) => {
      const job = name.replace(/\$\{\{.*?\}\}/g, '*');
      const workflow = data?.name ?? posix.basename(path);
      return (forge && FORGES[forge].nameStatus?.({ workflow, name: job })) ?? `${job}${strategy ? '*' : ''}`;
    });
  });
}

/** Only a changelog that people keep by hand has a section for what is not released yet. */
async function findChangelog(tree: Tree, paths: string[]): Promise<Shipping['changelog']> {
  const path = paths.find((each) => /^(change(log|s)|history)\.md$/i.test(each));
  const text = (path && (await tree.read(path))?.toString()) || '';
  const under = /^#+ \[?unreleased\]?/im.exec(text)?.[0];
  if (!path || !under) return undefined;
  return {
    path,
    ...(under !== '## Unreleased' && { under }),
    ...(/^[-*] /m.exec(text)?.[0] === '* ' && { entry: '* {title}' }),
  };
}

export async function readShipping(tree: Tree, url: string): Promise<Shipping> {
  const paths = await tree.paths();
  const kinds = Object.keys(FORGES) as ForgeKind[];
  const forge =
    kinds.find((kind) => url.includes(`${kind}.com`)) ??
    kinds.find((kind) => paths.some((path) => FORGES[kind].ownFiles.test(path)));
  const folders = paths.flatMap(
    (path) => (guessCategory(path) === 'migration' && /^(.*?migrat[^/]*|.*)\//i.exec(path)?.[1]) || [],
  );
  return {
    forge,
    ci: [...new Set(await listJobs(tree, paths, forge))].slice(0, MOST_LISTED),
    migrations: [...new Set(folders)].slice(0, MOST_LISTED).map((folder) => `${folder}/**`),
    changelog: await findChangelog(tree, paths),
  };
}
