// The web UI's Markdown lets HTML through, so all text goes in as `prose` or `verbatim`.

/** Words, code, or a link within the web UI. */
export type Part = string | { code: string } | { label: string; path: string };

export interface Section {
  title: string;
  items?: Part[][];
  /** How many more items there are than `items` holds. */
  more?: number;
  isNumbered?: boolean;
  /** Lines to show as they are, such as a diff. */
  block?: string;
}

/** The web UI sends a page's text in a URL. The memo is stored in the history, and is read for every run in a list. */
const BOUNDS = { page: { items: 40, part: 600 }, memo: { items: 5, part: 200 } };
const LONGEST_BLOCK = 21_000;

/** A zero-width space. */
const BREAK = '\u200b';

/** Half of a surrogate pair cannot go into a URL, and the page would stay blank. */
const UNSEEN = /[^\P{Cc}\n\t]|[\p{Cs}\p{Bidi_Control}\u2028\u2029]/gu;

export const shorten = (text: string, most: number) => (text.length > most ? `${text.slice(0, most)}…` : text);

/** The web UI fills these three names in, even inside code. */
const makeInert = (text: string) =>
  text
    .replaceAll('\r\n', '\n')
    .replace(UNSEEN, '\ufffd')
    .replace(/\{(?=(namespace|workflowId|runId)\})/g, `{${BREAK}`);

/** One line of words. It leaves `coupon_code` and a full stop as they are, since Markdown does too. */
export const prose = (text: string) =>
  makeInert(text)
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[\\`*[\]<>&|~$^{}]|(?<![\p{L}\d])_|_(?![\p{L}\d])|:(?=\S)|-(?=-)|(?<=-)-|\((?=\w{1,2}\))/gu, '\\$&')
    .replace(/^[#+:-]|(?<=^\d+)[.)]/, '\\$&')
    .replace(/(?<=\d)\/(?=\d)/g, `/${BREAK}`);

/** Any text as code, a span a line. The web UI wraps a span, but cuts a block of code off. */
export const verbatim = (text: string) =>
  makeInert(text)
    .replace(/`(?=`)/g, `\`${BREAK}`)
    .replaceAll('\t', '    ')
    .replace(/^ +| {2,}/gm, (spaces) => '\u00a0'.repeat(spaces.length))
    .replace(/[^\n]+/g, (line) => `\`\` ${line} \`\``);

function renderPart(part: Part): string {
  const { part: most } = BOUNDS.page;
  if (typeof part === 'string') return prose(shorten(part, most));
  if ('path' in part) return `[${prose(part.label)}](${part.path})`;
  return verbatim(shorten(part.code, most).replaceAll('\n', ' '));
}

function takeItems({ items = [], more = 0 }: Section, most: number): Part[][] {
  const left = Math.max(0, items.length - most) + more;
  return [...items.slice(0, most), ...(left ? [[`and ${left} more`]] : [])].map((parts) => parts.filter(Boolean));
}

export function renderSections(sections: Section[]): string {
  const renderSection = (section: Section) => {
    const { title, isNumbered, block = '' } = section;
    const items = takeItems(section, BOUNDS.page.items).map(
      (parts, index) => `${isNumbered ? `${index + 1}.` : '-'} ${parts.map(renderPart).join(' ')}`,
    );
    const rest = block.length > LONGEST_BLOCK ? 'The rest is cut. `fieldwork status` shows it.' : '';
    const body = [items.join('\n'), verbatim(block.slice(0, LONGEST_BLOCK).trimEnd()), rest].filter(Boolean);
    return body.length ? [`### ${prose(title)}`, ...body] : [];
  };
  return sections.flatMap(renderSection).join('\n\n');
}

/** The first items of each section as plain lines, for where no worker is there to render the page. */
export function abridgeSections(sections: Section[]): Record<string, string[]> {
  const toText = (part: Part) =>
    typeof part === 'string'
      ? shorten(part, BOUNDS.memo.part)
      : 'code' in part
        ? shorten(part.code, BOUNDS.page.part)
        : part.label;
  const toLine = (parts: Part[]) => parts.map(toText).join(' ');
  return Object.fromEntries(
    sections.flatMap((section) =>
      section.items?.length ? [[section.title, takeItems(section, BOUNDS.memo.items).map(toLine)]] : [],
    ),
  );
}
