import { parseProto } from '../flow/schemas/proto-file.js';
import { decodeFile } from './encoding.js';
import { outlineOf, type SyntaxProblem } from './outline.js';
import { scan } from './scan.js';

function findProtoProblems(text: string): SyntaxProblem[] {
  try {
    parseProto(text);
    return [];
  } catch (error) {
    const [, message = '', line = 1] = /^(.*?)(?: \(line (\d+)\))?$/s.exec((error as Error).message) ?? [];
    return [{ offset: text.split('\n', Number(line)).join('\n').length, message }];
  }
}

/** Where no parser serves, all that can be told is whether brackets and quotes pair. */
function findProblems(path: string, text: string): SyntaxProblem[] {
  const outline = outlineOf(path, text);
  if (outline) return outline.errors();
  if (/\.proto$/i.test(path)) return findProtoProblems(text);
  const { language, unpaired } = scan(path, text);
  // SQL has to be rendered before it is parsed, so the flow's verdict judges it.
  if (language.prose || /\.([ct]sv|sql)$/i.test(path)) return [];
  return unpaired.map((offset) => ({ offset, message: `a ${text[offset]} with no partner` }));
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
export function parses(path: string, before: Buffer, after: Buffer): string | undefined {
  const [old, now] = [decodeFile(before), decodeFile(after)];
  if (!old) return undefined;
  return now ? findNewError(path, old.text, now.text) : 'it is no longer text in its encoding';
}
