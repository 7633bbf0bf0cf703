import { readCode } from './comments.js';
import { decodeFile } from './encoding.js';
import { findLanguage } from './languages/index.js';
import { parseOutline, type SyntaxProblem } from './outline.js';
import { parseProto } from './proto-file.js';

function findProtoProblems(text: string): SyntaxProblem[] {
  try {
    parseProto(text);
    return [];
  } catch (error) {
    const [, message = '', line = 1] = /^(.*?)(?: \(line (\d+)\))?$/s.exec((error as Error).message) ?? [];
    return [{ offset: text.split('\n', Number(line)).join('\n').length, message }];
  }
}

/** Where no parser serves, all that can be told is whether brackets pair. */
function findUnpaired(path: string, text: string): SyntaxProblem[] {
  const opened: SyntaxProblem[] = [];
  for (const { 1: mark, index: offset } of readCode({ path, text }).matchAll(
    /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|([()[\]{}])/g,
  )) {
    const isPartner = mark && ['()', '[]', '{}'].includes(text.charAt(opened.at(-1)?.offset ?? -1) + mark);
    if (isPartner) opened.pop();
    else if (mark) opened.push({ offset, message: `a ${mark} with no partner` });
  }
  return opened;
}

/** SQL is not here: it has to be rendered before it is parsed, so the flow's verdict judges it. */
function findProblems(path: string, text: string): SyntaxProblem[] {
  if (/\.proto$/i.test(path)) return findProtoProblems(text);
  if (findLanguage(path).pairsBrackets) return findUnpaired(path, text);
  return parseOutline(path, text)?.errors() ?? [];
}

/** The first syntax error that an edit added to a text. */
export function findNewError(path: string, before: string, after: string): string | undefined {
  const old = findProblems(path, before);
  const now = findProblems(path, after);
  // YAML that does not parse is a template, in which any new line may look like an error.
  if (now.length <= old.length || (old.length && /\.ya?ml$/i.test(path))) return undefined;
  // What the grammar does not know, such as a macro, may be used once more.
  const known = new Set(old.map(({ message }) => message));
  const added = now.find(({ message }) => !known.has(message));
  return added && `${added.message} on line ${after.slice(0, added.offset).split('\n').length}`;
}

/** What an edit broke in a file. */
export function findBrokenSyntax(path: string, before: Buffer, after: Buffer): string | undefined {
  const [old, now] = [decodeFile(before), decodeFile(after)];
  if (!old) return undefined;
  return now ? findNewError(path, old.text, now.text) : 'it is no longer text in its encoding';
}
