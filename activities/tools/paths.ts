import { didYouMean } from '../../contracts/bad-input.js';
import { LIMITS } from '../../contracts/limits.js';
import { type FileRef, fileKey } from '../../contracts/site.js';
import { whyLocked } from '../owners/send.js';
import { openTree } from '../state/change.js';
import { openBase } from '../state/pinned.js';
import { type Entry, isFile, type Tree } from '../store/tree.js';
import { listAliases } from './links.js';
import { ToolError, type Turn } from './tool.js';

export type Located = FileRef & { tree: Tree };

/** Also the spellings that some file systems take for `.git`. */
const FORBIDDEN = /^(\.\.?|\.git[ .]*|git~1|)$|[\p{Cc}\p{Cf}\\]/iu;

/** With room for the checkout's own folder within the 1,024 that macOS allows. */
const LONGEST_PATH = 700;
const LONGEST_NAME = 255;

/** An accent can be one character or two, and a model cannot see which a tracked name has. */
function asTracked(path: string, entries: Map<string, Entry>): string {
  if (entries.has(path) || path.normalize('NFD') === path.normalize('NFC')) return path;
  const names = path.split('/');
  const tracked = [...entries.keys()].map((each) => each.split('/'));
  for (let depth = names.length; depth > 0; depth--) {
    const start = (each: string[]) => each.slice(0, depth).join('/').normalize();
    const found = tracked.find((each) => start(each) === start(names));
    if (found) return [...found.slice(0, depth), ...names.slice(depth)].join('/');
  }
  return path;
}

/** Tools work on git objects, so no path can lead outside the tracked tree; those that try are refused by name. */
export async function locate({ run, work }: Turn, written: string): Promise<Located> {
  const [repo = '', ...segments] = written.replace(/(?<=.)\/$/, '').split('/');
  const repos = Object.keys(work.commits);
  if (!repos.includes(repo))
    throw new ToolError(`A path starts with a repository's name: ${repos.map((name) => `${name}/`).join(', ')}.`);
  if (segments.some((segment) => FORBIDDEN.test(segment)))
    throw new ToolError(`${written} is not a path within the tracked files.`);
  if (written.length > LONGEST_PATH || segments.some((name) => Buffer.byteLength(name) > LONGEST_NAME))
    throw new ToolError('That path is too long to be checked out.');
  const tree = openTree(run, repo, work.commits);
  return { repo, path: asTracked(segments.join('/'), await tree.entries()), tree };
}

export async function readContent(file: Located): Promise<Buffer> {
  const entries = await file.tree.entries();
  const entry = entries.get(file.path);
  if (!entry) {
    const name = file.path.split('/').at(-1);
    const namesakes = [...entries.keys()].filter((path) => path.split('/').at(-1) === name).slice(0, 5);
    const advice = namesakes.length
      ? ` Files of that name: ${namesakes.map((path) => `${file.repo}/${path}`).join(', ')}`
      : didYouMean(file.path, entries.size < 5000 ? entries.keys() : []);
    throw new ToolError(`There is no file ${fileKey(file)}.${advice}`);
  }
  if (!isFile(entry))
    throw new ToolError(`${fileKey(file)} is a symbolic link or a submodule, which tools do not follow.`);
  const content = await file.tree.read(file.path);
  if (!content) throw new ToolError(`${fileKey(file)} is larger than ${LIMITS.fileBytes / 2 ** 20} MB.`);
  if (content.includes(0)) throw new ToolError(`${fileKey(file)} is not text.`);
  if (content.toString('latin1', 0, 64).startsWith('version https://git-lfs'))
    throw new ToolError(`${fileKey(file)} is kept in Git LFS, which tools do not follow.`);
  return content;
}

/** A file that this specialist may change: its own, or one that has no owner, and that is not generated or protected. */
export async function writable(turn: Turn, written: string): Promise<Located> {
  const file = await locate(turn, written);
  const { owners } = turn.run.sites;
  const sites = turn.run.sites.all;
  const isGenerated = sites.some((site) => site.generated && fileKey(site) === fileKey(file));
  const paths = await listAliases(openBase(turn.run, file.repo), file.path);
  const locked =
    paths.map((path) => whyLocked(turn.run, { repo: file.repo, path })).find(Boolean) ??
    (isGenerated ? 'It is generated: change its source instead.' : undefined);
  if (locked) throw new ToolError(`Refused: ${fileKey(file)} cannot be changed. ${locked}`);
  const owner = owners[fileKey(file)] ?? turn.work.owner;
  if (owner === turn.work.owner) return file;
  throw new ToolError(
    `Refused: ${fileKey(file)} belongs to ${owner}. If it needs something that its sites miss, give a finding in finish.`,
  );
}
