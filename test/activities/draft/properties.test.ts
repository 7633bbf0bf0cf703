import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { draft } from '../../../activities/draft/index.js';
import { commitFiles } from '../../../activities/store/commit.js';
import { readCode } from '../../../activities/syntax/comments.js';
import { listSpellings } from '../../../activities/syntax/spellings.js';
import { commit, headTree, makeRepo } from '../../support/repos.js';
import { drafted, GIFT } from './drafting.js';

const SETTINGS = { seed: 20240607, numRuns: 300 };

/** `@` marks where a comment's text goes. */
const FILES = {
  'P.kt': 'class P(\n\tval shipCode: String, // @\n)',
  'P.scala': 'case class P(\n  // @\n  shipCode: String\n)',
  'p.thrift': 'struct P {\n\t// @\n\t1: string ship_code\n}',
  'p.ts': 'interface P {\n  /** @ */\n  shipCode: string;\n}',
  'P.java': 'class P {\n  /**\n   * @\n   */\n  String shipCode;\n}',
  'p.h': 'struct P {\n  std::string ship_code; // @\n  int id;\n};',
  'p.py': "# @\nF = [\n    Field('ship_code', STRING, 'Its code'),\n]",
  'tests/p.go': '// @\nvar p = Parcel{\n\tShipCode: "X",\n}',
  'tests/p.rs': '// @\nfn f() { let p = Parcel { id: 1, ship_code: "X" }; }',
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

  it('an untidy file gets the tidy one’s edit, indented as it is', () =>
    fc.assert(
      fc.asyncProperty(file, fc.boolean(), fc.boolean(), async ([path, text], isWindows, hasMark) => {
        const saved = (tidy) => (hasMark ? '\ufeff' : '') + (isWindows ? tidy.replaceAll('\n', '\r\n') : tidy);
        const { texts } = await drafted({ [path]: text });
        expect((await drafted({ [path]: saved(text) })).texts[path]).toBe(saved(texts[path]));
        if (!text.includes('\n ')) expect(texts[path]).not.toContain('\n ');
        if (!text.includes('\t')) expect(texts[path]).not.toContain('\t');
      }),
      { ...SETTINGS, numRuns: 100 },
    ));

  it('a copy keeps every byte of a letter', async () => {
    const { texts } = await drafted({ 'p.md': '|name|owner|\n|-|-|\n|id|voilà|\n|ship_code|voilà|\n' });
    expect(texts['p.md']).toContain('|gift_note|voilà|\n');
  });

  it('a commit keeps the paths, the modes and the byte order marks', () => {
    const folder = fc.constantFrom('a b', 'données', 'de\u0301compose\u0301', '日本', "it's", '-x', '[a]*', '"q"');
    const shapes = fc.array(fc.tuple(folder, fc.boolean()), { minLength: 12, maxLength: 12 });
    return fc.assert(
      fc.asyncProperty(shapes, async (drawn) => {
        const files = Object.entries(FILES).map(([name, tidy], index) => {
          const path = `${drawn[index][0]}/${index}/${name}`;
          return { path, text: `\ufeff${tidy.replaceAll('\n', '\r\n')}`, mode: drawn[index][1] ? 0o755 : 0o644 };
        });
        const dir = makeRepo(Object.fromEntries(files.map(({ path, text }) => [path, text])));
        for (const { path, mode } of files) chmodSync(join(dir, path), mode);
        commit(dir, {});
        const tree = await headTree(dir);

        const hits = await tree.grep(listSpellings('ship_code'));
        const sites = hits.map(({ path, line }) => ({
          repo: 'repo',
          path,
          line,
          rank: 'edit',
          name: 'ship_code',
          role: path.includes('/tests/') ? 'tests' : 'declares',
        }));
        const search = { unit: 'field', entity: ['parcels'], follow: ['ship_code'], adds: ['gift_note'] };
        const { changes } = await draft({ tree, sites, search, fields: [GIFT] });
        const after = await commitFiles(tree, changes, { keptBy: 'test', date: 0, message: 'Draft' });

        const modesOf = async (each) => [...(await each.entries())].map(([path, { mode }]) => [path, mode]);
        expect(await modesOf(after)).toEqual(await modesOf(tree));
        for (const { path } of files) {
          expect(String(await after.read(path))).toMatch(/^\ufeff.*gift_?note/is);
        }
      }),
      { ...SETTINGS, numRuns: 3 },
    );
  });

  it('descriptions and samples stay text', () =>
    fc.assert(
      fc.asyncProperty(file, hostile, async ([path, text], description) => {
        const draftWith = (words) => drafted({ [path]: text }, { field: { description: words, sample: words } });
        const { texts, open } = await draftWith(description);
        const [tame, wild] = [(await draftWith('a: b')).texts[path], texts[path]];
        // Only a sample has to be exact, and so only a sample can be refused.
        if (path.startsWith('tests/') && !wild) return void expect(open.join()).toMatch(/no safe escape/);
        const structure = (written) =>
          readCode({ path, text: written })
            .replace(/"(\\.|[^"\\])*"|'[^']*'/g, '"')
            .replace(/\s+/g, ' ');
        if (/\.(yml|md)$/.test(path)) expect(wild).not.toMatch(/\{[{%#]/);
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
      { ...SETTINGS, numRuns: 600 },
    );
  });
});
