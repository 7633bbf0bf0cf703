import { findLanguage } from '../syntax/languages/index.js';
import type { Span } from '../syntax/outline.js';
import type { Source } from '../syntax/sources.js';
import type { Container, Place } from './place.js';

const TOKEN = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|(?<=^[ \t]*)(?:#|--).*|"(?:[^"\\\n]|\\.)*"|[{}]/gm;
const DECLARATION =
  /\b(?:class|struct|message|enum|record|type|table|model|interface|union|input|view|\w+:)\s+(\w+)[^{};]*$/;
const HEADING_OR_FENCE = /^(?:(#{1,6}) +(.*)|```.*|~~~.*)/gm;
const LEADING_NAME = /^[\s|*`+-]*(?:(?:optional|required|repeated|\d+:)\s+)*(?:[\w.<>]+\s+(?=\w+\s*[=;,]))?(\w+)/;

interface Block extends Span {
  name?: string;
}

interface Layout {
  blocks: Block[];
  /** Comments; in Markdown, fenced code. */
  comments: Span[];
}

function readBraces(text: string): Layout {
  const layout: Layout = { blocks: [], comments: [] };
  const open: Block[] = [];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '{') {
      const head =
        text
          .slice(Math.max(0, index - 200), index)
          .trimEnd()
          .split('\n')
          .at(-1) ?? '';
      open.push({ start: index, end: text.length, name: DECLARATION.exec(head)?.[1] });
      layout.blocks.push(...open.slice(-1));
    } else if (token === '}') Object.assign(open.pop() ?? {}, { end: index + 1 });
    else if (token[0] !== '"') layout.comments.push({ start: index, end: index + token.length });
  }
  return layout;
}

function readSections(text: string): Layout {
  const layout: Layout = { blocks: [], comments: [] };
  const open: (Block & { level: number })[] = [];
  let fence: number | undefined;
  for (const { 1: marks, 2: name, index } of text.matchAll(HEADING_OR_FENCE)) {
    if (!marks && fence !== undefined) layout.comments.push({ start: fence, end: index });
    if (!marks) fence = fence === undefined ? index : undefined;
    if (!marks || fence !== undefined) continue;
    while ((open.at(-1)?.level ?? 0) >= marks.length) Object.assign(open.pop() ?? {}, { end: index });
    open.push({ start: index, end: text.length, name: name?.trim(), level: marks.length });
    layout.blocks.push(...open.slice(-1));
  }
  return layout;
}

const layouts = new WeakMap<Source, Layout>();

/** A place in Markdown, in an interface language, or in a format that no parser here knows. */
export function readTextPlace(source: Source, word: Span, isSelf: (name: string) => boolean): Place {
  const { path, text } = source;
  const language = findLanguage(path);
  const isMarkdown = language.name === 'markdown';
  const layout = layouts.get(source) ?? (isMarkdown ? readSections(text) : readBraces(text));
  layouts.set(source, layout);
  const holds = ({ start, end }: Span) => start <= word.start && word.start < end;
  const around = layout.blocks.filter(holds).reverse();
  const blocks = around.filter(({ name }) => name && !isSelf(name));
  const before =
    text
      .slice(Math.max(0, word.start - 300), word.start)
      .split('\n')
      .at(-1) ?? '';
  const after = text.slice(word.end, word.end + 300).split('\n')[0] ?? '';
  const isSecondary = layout.comments.some(holds);
  const isParsed = isMarkdown || Boolean(language.isInterface);
  const isRow = /^[\s|*`[+-]*$/.test(before) && (after.includes('|') || /^\s*[*+-] /.test(before));
  const markdownUse = isSecondary ? 'text' : isRow ? 'member' : before.includes('|') ? 'text' : 'prose';
  const isReserved = isParsed && /^\s*reserved\b/.test(before);
  const use = isMarkdown ? markdownUse : isSecondary || isReserved ? 'prose' : isParsed ? 'member' : 'text';
  const isTable = language.name === 'csv';
  const { start = 0, end = isTable ? Math.max(text.indexOf('\n'), word.end) : text.length } = isTable
    ? {}
    : (blocks[0] ?? {});
  // `total as amount` and `dimension: amount { sql: total }` both give the value another name.
  const otherName =
    /^["`\]]?\s+as\s+["`[]?(\w+)/i.exec(after)?.[1] ?? (isParsed || blocks.length < 2 ? undefined : around[0]?.name);
  const members = () =>
    text
      .slice(start, end)
      .split(isTable ? /[,\t]/ : '\n')
      .flatMap((line) => (isMarkdown && !/[|*-]/.test(line) ? [] : (LEADING_NAME.exec(line.slice(0, 200))?.[1] ?? [])));
  return {
    isParsed,
    use,
    role: isMarkdown || use === 'prose' || source.category === 'docs' ? 'describes' : isParsed ? 'declares' : 'carries',
    containers: blocks.map(
      ({ name = '' }): Container => ({ kind: isMarkdown ? 'value' : 'type', names: [name], types: [] }),
    ),
    list: { start, end, members },
    otherName: otherName && !isSelf(otherName) ? otherName : undefined,
  };
}
