/** Builds the flow of some commits from their git objects. */
import { LRUCache } from 'lru-cache';
import type { Repository } from '../flow/graph/extractor.js';
import type { Flow } from '../flow/graph/flow.js';
import { buildFlow } from '../flow/index.js';
import type { TextFile } from '../flow/source/place.js';
import { hash } from '../store/hash.js';
import type { Tree } from '../store/tree.js';
import { decodeFile } from '../syntax/encoding.js';

export interface FlowSource extends Pick<Repository, 'dialect' | 'programs' | 'compiled'> {
  tree: Tree;
  /** Texts that take the place of the tree's, by path. */
  overlay?: Map<string, string>;
}

const MEGABYTE = 1024 * 1024;

/** The same object for the same blob, since all that is made of a file is cached by that. */
const texts = new LRUCache<string, TextFile>({
  maxSize: 96 * MEGABYTE,
  sizeCalculation: ({ text }) => text.length + 300,
});

/** A run asks of its base and of its change, in one activity after another. */
const flows = new LRUCache<string, Promise<Flow>>({ max: 3, ttl: 600_000, ttlAutopurge: true });

async function toRepository({ tree, overlay = new Map(), ...settings }: FlowSource): Promise<Repository> {
  const { repo } = tree;
  const entries = await tree.entries();
  const makeKey = (path: string) => `${repo} ${path} ${entries.get(path)?.id}`;
  async function read(paths: string[]): Promise<TextFile[]> {
    const files = new Map(paths.map((path) => [path, texts.get(makeKey(path))]));
    for (const [path, bytes] of await tree.readAll(paths.filter((each) => !files.get(each)))) {
      const text = decodeFile(bytes)?.text;
      if (text === undefined) continue;
      files.set(path, { repo, path, id: entries.get(path)?.id ?? '', text });
      texts.set(makeKey(path), files.get(path));
    }
    return paths.flatMap((path) => {
      const text = overlay.get(path);
      return text === undefined ? (files.get(path) ?? []) : { repo, path, id: hash(text), text };
    });
  }
  return { ...settings, name: repo, paths: [...new Set([...(await tree.paths()), ...overlay.keys()])], read };
}

export function openFlow(sources: FlowSource[]): Promise<Flow> {
  const build = async () => buildFlow(await Promise.all(sources.map(toRepository)));
  if (sources.some(({ overlay }) => overlay?.size)) return build();
  const key = hash(
    sources.map(({ tree, dialect, programs, compiled }) => [
      tree.repo,
      tree.commit,
      dialect,
      programs,
      compiled?.map(({ id }) => id),
    ]),
  );
  const flow = flows.get(key) ?? build();
  flows.set(key, flow);
  flow.catch(() => flows.delete(key));
  return flow;
}
