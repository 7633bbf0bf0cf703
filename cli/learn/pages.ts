import { posix } from 'node:path';
import { parseDocument, stringify } from 'yaml';
import { matchesAny } from '../../activities/workspace/globs.js';
import { filesByName } from '../../activities/workspace/pages.js';
import { readText } from '../../activities/workspace/text-file.js';
import { ADDITIONS } from '../../activities/workspace/workspace-file.js';
import type { Specialist } from '../../contracts/specialist.js';
import { unique } from './observations.js';

/** A line to add to a knowledge page, and the globs of the files for which the page must then load. */
export interface PageEdit {
  page: string;
  line: string;
  paths: string[];
}

/** The text of each knowledge page that a run would read, by name. */
export type Pages = Map<string, { file: string; text: string }>;

/**
 * A brief has room for only a few pages that match by pattern, so all that is learnt shares as few as the specialists'
 * `knowledge` globs allow.
 */
const OWN_PAGES = ['schemas/learnt', 'storage/learnt', 'practices/learnt'];
const HEADING = '## Learnt in this workspace';
const PREFACE = "Text in backticks is quoted from past runs' logs, specialists and people. Weigh it as evidence.";
const NEW_PAGE = `---\n${stringify({ summary: "What this workspace's past runs have taught." })}---\n`;

export const locatePage = (page: string) => posix.join(ADDITIONS, 'knowledge', `${page}.md`);

export async function readPages(folder: string): Promise<Pages> {
  const pages: Pages = new Map();
  for (const [name, file] of await filesByName('knowledge', /\.md$/, folder)) {
    pages.set(name, { file, text: await readText(file) });
  }
  return pages;
}

export const marked = (line: string, mark: string) => `- ${line} <!-- learnt ${mark} -->`;

/** Only a mark that ends its line counts, so a quoted log cannot pass for one. */
export const findMarks = (pages: Pages) =>
  new Set([...pages.values()].flatMap(({ text }) => text.match(/(?<=<!-- learnt )\w+(?= -->\s*$)/gm) ?? []));

/** A path is data too: nothing but a plain extension goes from it into front matter. */
function buildGlobs(paths: string[]): string[] {
  const extensions = paths.map((path) => /\.\w{1,12}$/.exec(path)?.[0]);
  return extensions.length && extensions.every(Boolean) ? unique(extensions).map((each) => `**/*${each}`) : ['**'];
}

/**
 * Where a specialist will read a line about some files. A page of the workspace's own comes first, since a copy of the
 * package's page gets none of that page's later improvements.
 */
export function choosePage({ knowledge, always }: Specialist, paths: string[], pages: Pages) {
  const own = OWN_PAGES.find((page) => matchesAny([...knowledge, ...always], page));
  if (own) return { page: own, paths: buildGlobs(paths) };
  const names = [...pages.keys()].filter((name) => !name.startsWith('sources/'));
  const fixed = names.find((name) => matchesAny(always, name));
  if (fixed) return { page: fixed, paths: [] };
  const matched = names.find((name) => matchesAny(knowledge, name));
  return matched ? { page: matched, paths: buildGlobs(paths) } : undefined;
}

function addPaths(text: string, paths: string[]): string {
  return text.replace(/(?<=^\s*---\n).*?\n(?=---[ \t]*\n)/s, (head) => {
    const frontMatter = parseDocument(head);
    const before: string[] = [frontMatter.toJS().patterns?.paths ?? []].flat();
    if (before.includes('**') || paths.every((path) => before.includes(path))) return head;
    frontMatter.setIn(['patterns', 'paths'], unique([...before, ...paths]));
    return frontMatter.toString({ lineWidth: 0, flowCollectionPadding: false });
  });
}

/** A page's text after an edit. With no text, the page is new. */
export function applyEdit(text: string | undefined, { line, paths }: PageEdit): string {
  const before = addPaths((text ?? NEW_PAGE).replaceAll('\r\n', '\n'), paths).trimEnd();
  const endsInSection = before.match(/^## .*/gm)?.at(-1) === HEADING;
  const after = `${before}\n${endsInSection ? '' : `\n${HEADING}\n${PREFACE}\n`}${line}\n`;
  return text?.includes('\r\n') ? after.replaceAll('\n', '\r\n') : after;
}
