/**
 * Reads from git what can never change, and remembers it. Starting git costs far more than most of its answers, and a
 * run reads the same few commits in one activity after another.
 */
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { type GitOptions, git, gitBytes } from './git.js';

export interface Entry {
  /** `100644` and `100755` are files, `120000` is a symbolic link, `160000` a submodule. */
  mode: string;
  id: string;
  /** In bytes. Not a number for a submodule, or for a file that a partial clone lacks. */
  size: number;
  /** The path's bytes, if they are not UTF-8 and so cannot be had back from its text. */
  rawPath?: Buffer;
}

export const isFile = (entry: Entry | undefined): entry is Entry => entry?.mode.startsWith('100') ?? false;

/** All that a commit holds, by path, in git's order. */
export type Listing = Map<string, Entry>;

const MEGABYTE = 1024 * 1024;

const listings = new LRUCache<string, Listing, string>({
  maxSize: 400_000,
  sizeCalculation: (entries) => entries.size + 1000,
  ignoreFetchAbort: true,
  fetchMethod: (commit, _, { context: dir }) => list(dir, commit),
});

const blobs = new LRUCache<string, Buffer>({ maxSize: 32 * MEGABYTE, sizeCalculation: (bytes) => bytes.length + 200 });

const answers = new LRUCache<string, string>({
  maxSize: 8 * MEGABYTE,
  sizeCalculation: (answer, question) => answer.length + question.length,
});

export const readListing = (dir: string, commit: string) => listings.forceFetch(commit, { context: dir });

async function list(dir: string, commit: string): Promise<Listing> {
  const entries: Listing = new Map();
  const listing = await gitBytes(dir, ['ls-tree', '-r', '-l', '-z', commit], {
    env: { GIT_NO_LAZY_FETCH: '1' },
    // Several activities may wait for one listing, so the cancel of the first must not end it.
    signal: new AbortController().signal,
  });
  const rawRows = isUtf8(listing) ? [] : listing.toString('latin1').split('\0');
  for (const [index, row] of listing.toString().split('\0').entries()) {
    // A row is the mode, the type, the id and the size, then a tab and the path.
    const tab = row.indexOf('\t');
    if (tab < 0) continue;
    const idStart = row.indexOf(' ', 7) + 1;
    const idEnd = row.indexOf(' ', idStart);
    const entry: Entry = { mode: row.slice(0, 6), id: row.slice(idStart, idEnd), size: Number(row.slice(idEnd, tab)) };
    const rawRow = rawRows[index];
    if (rawRow && row.includes('\ufffd')) entry.rawPath = Buffer.from(rawRow.slice(tab + 1), 'latin1');
    entries.set(row.slice(tab + 1), entry);
  }
  return entries;
}

/** Spares the listing of a commit that only replaces files of its parent. Where paths come or go, git knows their order. */
export function rememberCommit(commit: string, parent: Listing, changed: [string, Entry | undefined][]): void {
  const listing = new Map(parent);
  for (const [path, entry] of changed) {
    if (!entry || !parent.has(path)) return;
    listing.set(path, entry);
  }
  listings.set(commit, listing);
}

/** Spares reading back what was just written. Gives the blob's id, in the object format of the id that it is `beside`. */
export function rememberBlob(bytes: Buffer, beside: string): string {
  const format = beside.length === 64 ? 'sha256' : 'sha1';
  const id = createHash(format).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
  blobs.set(id, Buffer.from(bytes));
  return id;
}

/** The bytes of each blob that the repository has, by id. */
export async function listBlobs(dir: string, ids: string[]): Promise<Map<string, Buffer>> {
  const found = new Map<string, Buffer>();
  const unread: string[] = [];
  for (const id of new Set(ids)) {
    const bytes = blobs.get(id);
    if (bytes) found.set(id, bytes);
    else unread.push(id);
  }
  if (!unread.length) return found;
  const input = `${unread.join('\n')}\n`;
  const output = await gitBytes(dir, ['cat-file', '--batch=%(objectsize)', '--buffer'], { input });
  let at = 0;
  for (const id of unread) {
    const header = output.toString('latin1', at, output.indexOf('\n', at) + 1);
    at += header.length;
    if (header.includes('missing')) continue;
    // A copy, since a slice would keep all of the output alive.
    const bytes = Buffer.from(output.subarray(at, at + Number(header)));
    found.set(id, bytes);
    blobs.set(id, bytes);
    at += bytes.length + 1;
  }
  return found;
}

/** As `git`, for a command that only reads and that names its commits by id. */
export async function readAnswer(dir: string, args: string[], options?: Pick<GitOptions, 'input' | 'allow'>) {
  const question = JSON.stringify([dir, args, options?.input]);
  const answer = answers.get(question) ?? (await git(dir, args, options));
  answers.set(question, answer);
  return answer;
}
