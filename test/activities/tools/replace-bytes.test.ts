import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeLines, numbered } from '../../../activities/text/listing.js';
import { replaceText, rewrite } from '../../../activities/tools/replace-bytes.js';

const bytes = (text) => Buffer.from(text, 'latin1');
const replaceOnce = (content, old, next, line) => replaceText(content, { old, new: next, line });
const replaced = (file, old, next) => replaceOnce(bytes(file), old, next).content.toString('latin1');

test.each([
  ['CRLF', 'a\r\nb\r\n', 'a\nb', 'a\nx\nb', 'a\r\nx\r\nb\r\n'],
  ['mixed endings', 'a\nb\r\nc\n', 'a\nb\nc', 'a\nb\nx\nc', 'a\nb\r\nx\r\nc\n'],
  ["a changed line's ending", 'a\nb\r\nc\n', 'a\nb\nc', 'a\nx\nc', 'a\nx\r\nc\n'],
  ['the ending after the match', 'a\nb\r\n', 'a\nb', 'a\nb\nx', 'a\nb\r\nx\r\n'],
  ['a BOM', '\xef\xbb\xbfa\n', 'a', 'x\na', '\xef\xbb\xbfx\na\n'],
  ['no final newline', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
  ['Latin-1 bytes within the match', 'caf\xe9\nb\n', 'caf\ufffd\nb', 'caf\ufffd\nc', 'caf\xe9\nc\n'],
  ['dollar signs', '\ta\n', 'a', "$$ $& $'", "\t$$ $& $'\n"],
])('%s survive', (_, file, old, next, expected) => {
  expect(replaced(file, old, next)).toBe(expected);
});

test('a match must be there, and be the only one', () => {
  expect(() => replaced('a\n', 'b', 'c')).toThrow('is not in the file');
  expect(() => replaced('a\nb\na\n', 'a', 'c')).toThrow('2 times, at lines 1, 3');
  expect(() => replaced('aaa', 'aa', 'c')).toThrow('2 times');
});

test('a long line in another encoding is matched, or missed, without backtracking', () => {
  const [file, shown] = [`# ${'\xff'.repeat(200)}\na\n`, `# ${'\ufffd'.repeat(200)}`];
  expect(replaced(file, `${shown}\na`, `${shown}\nb`)).toBe(file.replace('a', 'b'));
  expect(() => replaced(file, `${shown}\nc`, '')).toThrow('is not in the file');
});

test.each([
  ['lines', 'a\n'.repeat(10_000)],
  ['wide characters', '語'.repeat(20_000)],
])('the longest `old` of %s is matched', (_, old) => {
  expect(replaceOnce(Buffer.from(`<${old}>`), old, 'x').content.toString()).toBe('<x>');
});

test('a line chooses among matches', () => {
  expect(replaceOnce(bytes('a\na\na\n'), 'a', 'b', 2).content.toString()).toBe('a\nb\na\n');
  expect(() => replaceOnce(bytes('a\nb\n'), 'a', 'c', 2)).toThrow('is not in the file at line 2');
});

test('a long line is shown with both its ends', () => {
  expect(numbered(1, `(${'a'.repeat(2000)})`)).toMatch(/^1\|\(a+… \[cut: 1002 characters\] …a+\)$/);
});

const SEEDED = { seed: 7, numRuns: 500 };
const PLAIN = ['a', ' ', '\t', '$&', '(', '\\', '.', '\xc3\xa9'];
const textOf = (units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });

/** Untidy files whose lines all differ, each line as `{ text, ending }` in bytes. */
const files = fc
  .record({
    bom: fc.constantFrom('', '\xef\xbb\xbf'),
    rows: fc.array(fc.tuple(textOf([...PLAIN, '\xe9']), fc.constantFrom('\n', '\r\n')), { minLength: 3, maxLength: 8 }),
    isOpenEnded: fc.boolean(),
  })
  .map(({ bom, rows, isOpenEnded }) => {
    const lines = rows.map(([body, ending], index) => ({ text: `<${index}>${body}.`, ending }));
    const join = (some) =>
      bom + some.map(({ text, ending }, at) => text + (isOpenEnded && at === some.length - 1 ? '' : ending)).join('');
    if (isOpenEnded) lines.at(-1).ending = lines.at(-2).ending;
    return { lines, join, isOpenEnded, shown: decodeLines(bytes(join(lines))) };
  });

/** Each gives the lines that take the place of one, as bytes and as a model writes them. */
const EDITS = {
  adding: (line, text) => [[line, { text, ending: line.ending }], (shown, written) => [shown, written]],
  changing: (line, text) => [[{ text, ending: line.ending }], (_, written) => [written]],
  removing: () => [[], () => []],
};

test.each(Object.entries(EDITS))(
  '%s a line, with any lines around it in `old`, changes no other byte',
  (name, edit) => {
    const property = fc.property(
      files,
      fc.array(fc.nat(), { minLength: 3, maxLength: 3 }),
      textOf(PLAIN),
      (file, picks, body) => {
        const { lines, join, shown } = file;
        // A line is removed with its own ending, so `old` runs on into the next.
        const spare = name === 'removing' ? 1 : 0;
        const [first, at, last] = picks.map((pick) => pick % (lines.length - spare)).sort((a, b) => a - b);
        const [inPlace, asWritten] = edit(lines[at], `new${body}`);
        const old = shown.slice(first, last + 1 + spare);
        const next = old.toSpliced(at - first, 1, ...asWritten(shown[at], bytes(`new${body}`).toString()));
        expect(replaced(join(lines), old.join('\n'), next.join('\n'))).toBe(join(lines.toSpliced(at, 1, ...inPlace)));
      },
    );
    fc.assert(property, SEEDED);
  },
);

test('an edit within a line changes only its own bytes', () => {
  const property = fc.property(files, fc.nat(), textOf(PLAIN), ({ lines, join }, pick, text) => {
    const mark = `<${pick % lines.length}>`;
    expect(replaced(join(lines), mark, bytes(text).toString())).toBe(join(lines).replace(mark, () => text));
  });
  fc.assert(property, SEEDED);
});

test('a file that is written again as it was shown is the same to the byte', () => {
  const property = fc.property(files, ({ lines, join, shown, isOpenEnded }) => {
    expect(rewrite(bytes(join(lines)), shown.join('\n') + (isOpenEnded ? '' : '\n')).toString('latin1')).toBe(
      join(lines),
    );
  });
  fc.assert(property, SEEDED);
});

test('all matches are replaced, each with its own line ending, and none twice', () => {
  const { content, lines } = replaceText(bytes('a,b\r\nc\naaa,b\n'), { old: 'a,b', new: 'a,b\nx', all: true });
  expect(content.toString()).toBe('a,b\r\nx\r\nc\naaa,b\nx\n');
  expect(lines).toEqual([1, 3]);
  expect(replaceText(bytes('aaa'), { old: 'aa', new: 'b', all: true }).content.toString()).toBe('ba');
});
