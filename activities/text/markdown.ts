// Text from people, models and repositories becomes Markdown that shows it and does nothing else.

/** A zero-width space. Forges look for mentions after they have undone backslashes, so only this stops one. */
const BREAK = '\u200b';

const LONGEST_LINE = 4000;

/** Control characters, and those that turn the direction of text round. */
const UNSEEN = /[^\P{Cc}\n\t]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** "Fixes #12" would close a ticket at the merge. GitLab acts on it even inside code. */
export const withoutClosing = (markdown: string) =>
  markdown.replace(
    /\b(?=(?:clos|fix|resolv|implement|reopen)[a-z]{0,3}:?\s+(?:issues?\s+)?\S{0,200}(?:[#!]|issues\/|work_items\/|[a-z]-)\d)[a-z]/gi,
    `$&${BREAK}`,
  );

/** One line that a forge reads as no mention, and no order to close a ticket or skip CI. A zero-width space sees to it. */
export const inert = (text: string) =>
  withoutClosing(text.replace(/[\p{Cc}\p{Bidi_Control}]+/gu, ' ')).replace(
    /[@#](?=\w)|\[(?=[^\]]*(?:skip|no[ -_]))|skip(?=-checks)|NO(?=_CI)/gi,
    '$&\u200b',
  );

function oneLine(written: string): string {
  const line = written.replace(UNSEEN, ' ').replace(/\s+/g, ' ').trim();
  return line.length > LONGEST_LINE ? `${[...line].slice(0, LONGEST_LINE).join('')}…` : line;
}

const chooseFence = (content: string, least: number) =>
  '`'.repeat((content.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

export function code(written: string): string {
  const line = withoutClosing(oneLine(written));
  const fence = chooseFence(line, 1);
  return fence.length > 1 || !line ? `${fence} ${line} ${fence}` : fence + line + fence;
}

/** One line of text. What its writer put between backticks stays code. */
export function text(written: string): string {
  const escaped = (plain: string) =>
    plain
      .replace(/[\\`*[\]<>&|~${}]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, '\\$&')
      .replace(/@|[#!](?=\d)|\bGH-(?=\d)|:(?=\/\/)|\bwww(?=\.)/gi, `$&${BREAK}`);
  const parts = withoutClosing(oneLine(written)).split(/(?<!`)(`[^`]+`)(?!`)/);
  const line = parts.map((part, index) => (index % 2 ? part : escaped(part))).join('');
  return line.replace(/^[#+=/:-]|(?<=^\d+)[.)]/, '\\$&');
}

export const paragraphs = (written: string) => written.split('\n').map(text).filter(Boolean).join('\n\n');

/** Lines as they are, such as a log or a command. */
export function block(written: string): string {
  const content = withoutClosing(written.replace(/\r\n?/g, '\n').replace(UNSEEN, '').slice(0, LONGEST_LINE).trimEnd());
  const fence = chooseFence(content, 3);
  return `${fence}text\n${content}\n${fence}`;
}

/** Ends at a whole line where it can: half of a code span would be read as Markdown. */
export function cut(markdown: string, longest: number): string {
  if (markdown.length <= longest) return markdown;
  const notice = '\n\n… The rest is left out, since it is too long for this page.';
  const kept = markdown.slice(0, longest - notice.length);
  const lineEnd = kept.lastIndexOf('\n');
  return (lineEnd > 0 ? kept.slice(0, lineEnd) : kept.replace(/[\ud800-\udbff]$/, '')) + notice;
}
