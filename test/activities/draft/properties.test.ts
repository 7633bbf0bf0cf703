import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { scan } from '../../../activities/syntax/scan.js';
import { drafted } from './drafting.js';

const SETTINGS = { seed: 20240607, numRuns: 300 };

/** `@` marks where a comment's text goes. */
const FILES = {
  'p.sql': "-- @\nCREATE TABLE p (\n\tid INT,\n\tship_code TEXT COMMENT 'Its code'\n);",
  'q.sql': 'create table p (\n  ship_code text, -- @\n  id int\n);',
  'p.proto': 'message P {\n\t// @\n\tstring ship_code = 1;\n}',
  'p.ts': 'interface P {\n  /** @ */\n  shipCode: string;\n}',
  'P.java': 'class P {\n  /**\n   * @\n   */\n  String shipCode;\n}',
  'p.h': 'struct P {\n  std::string ship_code; // @\n  int id;\n};',
  'p.py': "# @\nF = [\n    Field('ship_code', STRING, 'Its code'),\n]",
  'tests/p.go': '// @\nvar p = P{\n\tShipCode: "X",\n}',
  'tests/p.rs': '// @\nfn f() { let p = P { id: 1, ship_code: "X" }; }',
  'p.yml': '# @\nmodels:\n  - name: ship_code\n    description: Its code\n  - name: id',
  'p.json': '[\n\t{"name": "ship_code", "description": "@"}\n]',
  'p.md': '@\n\n| name | description |\n|---|---|\n| ship_code | Its code |',
};

const file = fc.constantFrom(...Object.entries(FILES));
const hostile = fc
  .array(
    fc.constantFrom(
      ...'" \' ` \\ \\u * \n \r $(x) {{ }} {% %} {# */ /* -- # | : ; ??/ é \u2028 \0 """ x'.split(' '),
      ' ',
    ),
    { minLength: 1 },
  )
  .map((pieces) => `a${pieces.join('')}`);

function isSubsequence(small, large) {
  let at = 0;
  for (const byte of large) if (byte === small[at]) at++;
  return at >= small.length;
}

describe('whatever the file or the text', () => {
  it('an edit only adds bytes, and its lines end as their neighbours do', () =>
    fc.assert(
      fc.asyncProperty(
        file,
        fc.constantFrom(['\n'], ['\r\n'], ['\r\n', '\n']),
        fc.boolean(),
        fc.boolean(),
        async ([path, text], endings, hasMark, endsLine) => {
          let line = 0;
          const body = `${text}${endsLine ? '\n' : ''}`
            .replace('@', 'caf\xe9\xa0')
            .replace(/\n/g, () => endings[line++ % endings.length]);
          const before = Buffer.from((hasMark ? '\xef\xbb\xbf' : '') + body, 'latin1');
          const { changes, open } = await drafted({ [path]: before });
          const after = changes[0].content;
          expect(open).toEqual([]);
          expect(isSubsequence(before, after)).toBe(true);
          expect(after.at(-1)).toBe(before.at(-1));
          if (endings.length === 1) expect(new Set(after.toString().match(/\r*\n|\r/g))).toEqual(new Set(endings));
        },
      ),
      SETTINGS,
    ));

  it('descriptions and samples stay text', () =>
    fc.assert(
      fc.asyncProperty(file, hostile, async ([path, text], description) => {
        const draftWith = (words) => drafted({ [path]: text }, { field: { description: words, sample: words } });
        const { texts, open } = await draftWith(description);
        const [tame, wild] = [(await draftWith('a: b')).texts[path], texts[path]];
        // Only a sample has to be exact, and so only a sample can be refused.
        if (path.startsWith('tests/') && !wild) return void expect(open.join()).toMatch(/no safe escape/);
        const structure = (written) => scan(path, written).masked.replace(/"+/g, '"').replace(/\s+/g, ' ');
        if (/\.(sql|yml|md)$/.test(path)) expect(wild).not.toMatch(/\{[{%#]/);
        if (path.endsWith('.yml'))
          expect(parse(wild).models.map(Object.keys)).toEqual(parse(tame).models.map(Object.keys));
        else if (path.endsWith('.md'))
          expect(wild.split(/(?<!\\)(?:\\\\)*[|\n]/)).toHaveLength(tame.split(/[|\n]/).length);
        else expect(structure(wild)).toBe(structure(tame));
      }),
      SETTINGS,
    ));

  it('a second draft finds everything there', () =>
    fc.assert(
      fc.asyncProperty(file, async ([path, text]) => {
        const { texts } = await drafted({ [path]: text });
        expect((await drafted(texts)).changes).toEqual([]);
      }),
      { ...SETTINGS, numRuns: 50 },
    ));

  it('any text gets an outcome for every site', () => {
    const soup = fc.array(
      fc.constantFrom(
        ...'ship_code "ship_code" select from ( ) [ ] { } , ; : = - | " \' # // {{ }} name a \n \n'.split(' '),
        ' ',
        ' ',
      ),
      { maxLength: 30, size: 'max' },
    );
    return fc.assert(
      fc.asyncProperty(file, soup, async ([path], pieces) => {
        const { outcomes } = await drafted({ [path]: `${pieces.join('')} ship_code ${pieces.toReversed().join('')}` });
        expect(outcomes.length).toBeGreaterThan(0);
        for (const { reason } of outcomes) expect(reason).not.toBe('');
      }),
      { ...SETTINGS, numRuns: 1500 },
    );
  });
});
