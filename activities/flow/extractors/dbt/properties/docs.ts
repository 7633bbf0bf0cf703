/** The docs blocks in a project's Markdown files, and the descriptions that refer to them. */
import type { NewColumn } from '../../../graph/extractor.js';
import {
  detectLineBreak,
  type Edit,
  makeInsertion,
  makePlace,
  type Place,
  type TextFile,
} from '../../../source/place.js';
import { parseCall } from './project.js';

export interface DocsBlock {
  name: string;
  file: TextFile;
  /** Of its name. */
  place: Place;
  end: number;
  isOneLine: boolean;
}

export interface Docs {
  blocks: Map<string, DocsBlock>;
  /** Lists whose precedents have different blocks may ask for one new name, and dbt fails on a second block of it. */
  drafted: Map<string, { description: string; edit: Edit }>;
}

export function readDocs(files: TextFile[]): Docs {
  const blocks = new Map<string, DocsBlock>();
  for (const file of files) {
    let open: { name: string; start: number } | undefined;
    for (const { 0: tag, 1: name, index } of file.text.matchAll(/\{%[-+]?\s*(?:docs\s+(\w+)|enddocs)\s*[-+]?%\}/g)) {
      if (name) open = { name, start: index + tag.lastIndexOf(name) };
      if (name || !open) continue;
      const place = makePlace(file, open.start, open.start + open.name.length);
      const isOneLine = !file.text.slice(open.start, index).includes('\n');
      blocks.set(open.name, { name: open.name, file, place, end: index + tag.length, isOneLine });
      open = undefined;
    }
  }
  return { blocks, drafted: new Map() };
}

/** The project's own blocks that a description refers to. */
export function findBlocks({ blocks }: Docs, description = ''): DocsBlock[] {
  const calls = description.match(/\bdoc\s*\([^()]*\)/g) ?? [];
  return calls.flatMap((call) => blocks.get(parseCall(call)?.strings.at(-1) ?? '') ?? []);
}

/** A description as its readers see it, with the text of each of the project's blocks that it refers to. */
export const renderDescription = (docs: Docs, description: string) =>
  description.replace(/\{\{[^{}]*\}\}|\{\{ '\{' \}\}/g, (call) => {
    const [block] = findBlocks(docs, call);
    if (!block) return call === escapeJinja('{{').slice(0, -1) ? '{' : call;
    const rest = block.file.text.slice(block.place.end, block.end);
    return rest.slice(rest.indexOf('%}') + 2, rest.lastIndexOf('{%')).trim();
  });

/** dbt renders descriptions, so a brace that would open a tag is written as an expression that gives it. */
export const escapeJinja = (text: string) => text.replace(/\{(?=[{%#])/g, "{{ '{' }}");

/** `orders_status` for `status` gives `orders_coupon` for `coupon`. */
function nameBlock(block: string, like: string, name: string): string {
  const at = `_${block}_`.toLowerCase().lastIndexOf(`_${like.toLowerCase()}_`);
  return at < 0 ? name : block.slice(0, at) + name + block.slice(at + like.length);
}

/** A new column's description, kept as its precedent's is: in place, or in a docs block. */
export function describeColumn(
  docs: Docs,
  { name, description }: NewColumn,
  like: { name: string; description?: string },
): { text?: string; edits: Edit[] } {
  const inPlace = { text: description ? escapeJinja(description) : undefined, edits: [] };
  const written = like.description?.trim() ?? '';
  const [block] = parseCall(written) ? findBlocks(docs, written) : [];
  if (!block) return inPlace;

  const newName = nameBlock(block.name, like.name, name);
  const at = written.lastIndexOf(block.name);
  const text = written.slice(0, at) + newName + written.slice(at + block.name.length);
  if (docs.blocks.has(newName)) return { text, edits: [] };
  if (!description) return inPlace;

  const newline = detectLineBreak(block.file.text);
  const gap = block.isOneLine ? ' ' : newline;
  const body = escapeJinja(description).replace(/\r?\n/g, newline);
  const edit = makeInsertion(
    block.file,
    block.end,
    `${newline}${newline}{% docs ${newName} %}${gap}${body}${gap}{% enddocs %}`,
  );
  const drafted = docs.drafted.get(newName) ?? { description, edit };
  docs.drafted.set(newName, drafted);
  return drafted.description === description ? { text, edits: [drafted.edit] } : inPlace;
}
