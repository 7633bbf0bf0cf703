/** Cuts SQLMesh's files at their brackets, commas and semicolons. No SQL parser can read them before their macros are gone. */
import { spendOnText } from '../../jinja/budget.js';
import { cut, slice, type Text } from '../../jinja/text.js';

const TOKEN =
  /--.*|\/\*[\s\S]*?(?:\*\/|$)|'(?:\\[^'\n]|\\'(?=\w)|[^'])*'|"[^"]*"|`[^`]*`|\$\$[\s\S]*?\$\$|jinja_(?:query|statement)_begin;[\s\S]*?(?:jinja_end|$)|@\{\w+\}|@{0,2}[\p{L}\d_]+|:=|->|\S/giu;

export interface Token {
  text: string;
  start: number;
  end: number;
  /** How many brackets hold it. A bracket does not hold itself. */
  depth: number;
}

/** With no comments. */
export function tokenize({ value }: Text): Token[] {
  spendOnText(value.length);
  const tokens: Token[] = [];
  let depth = 0;
  for (const { 0: text, index: start } of value.matchAll(TOKEN)) {
    if (/^(--|\/\*)/.test(text)) continue;
    if (/^[)\]}]/.test(text)) depth--;
    tokens.push({ text, start, end: start + text.length, depth });
    if (/^[([{]/.test(text)) depth++;
  }
  return tokens;
}

/** The stretches between the separators that no bracket holds, with no space or comment at their ends. */
export function splitAt(text: Text, separator: string): Text[] {
  const spans: [number, number][] = [];
  let open: [number, number] | undefined;
  for (const token of tokenize(text)) {
    if (token.text === separator && !token.depth) open = undefined;
    else if (open) open[1] = token.end;
    else {
      open = [token.start, token.end];
      spans.push(open);
    }
  }
  return cut(text, spans);
}

/** `name(…)`, or brackets with no name. Nothing if more follows them. */
export function readCall(text: Text): { name: string; inner: Text } | undefined {
  const outer = tokenize(text).filter(({ depth }) => !depth);
  const [open, close] = outer.slice(-2);
  if (!open || !close || outer.length > 3 || !/^[([]$/.test(open.text) || !/^[)\]]$/.test(close.text)) return undefined;
  return { name: outer.length === 3 ? (outer[0]?.text ?? '') : '', inner: slice(text, open.end, close.start) };
}

/** The items of a tuple or an array, or else the text itself. */
export function listItems(text: Text | undefined): Text[] {
  const call = text && readCall(text);
  return call && /^(array)?$/i.test(call.name) ? splitAt(call.inner, ',') : text?.value ? [text] : [];
}

/** `key value`, `key := value` or `key = value`, with the key as it is written. */
export function readPair(text: Text): { key: Text; value: Text } {
  const [first, second, third] = tokenize(text);
  const start = (second && /^:?=$/.test(second.text) ? third : second)?.start ?? text.value.length;
  return { key: slice(text, 0, first?.end ?? 0), value: slice(text, start, text.value.length) };
}

export const unquote = (text: Text) =>
  /^(['"`]).*\1$/s.test(text.value) ? slice(text, 1, text.value.length - 1) : text;

/** A list of pairs, by their keys in lower case. */
export const readProperties = (text: Text | undefined) =>
  new Map(
    (text ? splitAt(text, ',') : []).map(readPair).map(({ key, value }) => [unquote(key).value.toLowerCase(), value]),
  );

/** A `MODEL`, `AUDIT` or `METRIC`, with the statements that follow it. */
export interface Block {
  kind: string;
  head: Text;
  properties: Map<string, Text>;
  statements: Text[];
}

export function readBlocks(file: Text): Block[] {
  const blocks: Block[] = [];
  for (const head of splitAt(file, ';')) {
    const call = /^(model|audit|metric)\b/i.test(head.value) ? readCall(head) : undefined;
    if (call)
      blocks.push({ kind: call.name.toLowerCase(), head, properties: readProperties(call.inner), statements: [] });
    else blocks.at(-1)?.statements.push(head);
  }
  return blocks;
}
