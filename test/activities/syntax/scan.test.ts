import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { enclosing } from '../../../activities/syntax/enclosing.js';
import { languageOf } from '../../../activities/syntax/languages/index.js';
import { scan } from '../../../activities/syntax/scan.js';

describe('languageOf', () => {
  it.each([
    ['a/B.SQL', 'sql'],
    ['a.sql.j2', 'sql'],
    ['a.avsc', 'avro'],
    ['a.mjs', 'typescript'],
    ['Makefile', 'generic'],
  ])('takes %s for %s', (path, name) => expect(languageOf(path).name).toBe(name));
});

describe('scan', () => {
  it.each([
    ['a.sql', "a 'it''s' -- (", 'a """""""     '],
    ['a.sql', "{{ f('(') }} {% if %}{# ' #}b", '____________                b'],
    ['a.sql', "f('\\', 'a\\'b')", 'f(""", """""")'],
    ['a.sql', "{{ f('{{ a }}') }}b", '__________________b'],
    ['a.py', 'a = """(\n""" # )', 'a = """"\n"""    '],
    ['a.ts', `f(/[(/]/, \`\${g(\`)\`)}\`)`, 'f("""""", """"""""""")'],
    ['a.rs', 'f::<\'a>(\'(\', r#"""#)', 'f::<\'a>(""", """""")'],
    ['a.cpp', 'f(1\'000, R"x()")x")', 'f(1\'000, """"""""")'],
    ['a.yaml', "a: it's (\n- b: |\n    [\n  c: d # e", 'a: it\'s (\n- b: "\n"""""\n  c: d    '],
  ])('masks %s: %s', (path, text, masked) => {
    expect(scan(path, text)).toMatchObject({ masked, unpaired: [] });
  });

  it('masks the same whatever the line endings', () => {
    const path = fc.constantFrom(...'sql yaml json md proto thrift py go ts java rs cpp other'.split(' '));
    const piece = fc.constantFrom(...'( ) " \' ` """ // /* */ -- # {{ }} | a é \t'.split(' '), 'a: ', '- ', '  ');
    const lines = fc.array(fc.tuple(fc.array(piece), fc.constantFrom('\n', '\r\n')));
    fc.assert(
      fc.property(path, lines, (extension, drawn) => {
        const untidy = drawn.map(([pieces, ending]) => pieces.join('') + ending).join('');
        const maskOf = (text) => scan(`a.${extension}`, text).masked.replaceAll('\r', '');
        expect(maskOf(untidy)).toBe(maskOf(untidy.replaceAll('\r', '')));
      }),
      { seed: 20240607, numRuns: 1000 },
    );
  });

  it('keeps every offset and line break, and pairs brackets both ways', () => {
    const path = fc.constantFrom(...'sql yaml json md proto thrift py go ts java rs cpp other'.split(' '));
    const pieces = fc.array(
      fc.constantFrom(...'( ) [ ] { } " \' ` """ \\ // /* */ -- # {{ }} {% | a é \n \r\n'.split(' '), ': '),
      { size: 'medium' },
    );
    fc.assert(
      fc.property(path, pieces, (extension, parts) => {
        const text = parts.join('');
        const { masked, partner, spans } = scan(`a.${extension}`, text);
        expect(masked.replace(/[^\r\n]/g, '.')).toBe(text.replace(/[^\r\n]/g, '.'));
        for (const [from, to] of partner) {
          expect(partner.get(to)).toBe(from);
          expect(['()', '[]', '{}']).toContain(text[Math.min(from, to)] + text[Math.max(from, to)]);
          expect(spans.some(({ start, end }) => start <= from && from < end)).toBe(false);
        }
      }),
      { seed: 20240607, numRuns: 500 },
    );
  });
});

describe('enclosing', () => {
  it.each([
    ['a.proto', 'message Parcel {\n  message Label {\n    HERE\n  }\n}', ['Parcel', 'Label']],
    ['a.py', 'class Parcel:\n    def a(self):\n        pass\n    def b(self):\n        HERE', ['Parcel', 'b']],
    ['a.cpp', 'void fill(int a,\n  int b)\n{\n  HERE\n}', ['fill']],
    ['a.yml', 'models:\n- name: other\n- name: parcels\n  columns:\n    - HERE', ['models', 'parcels', 'columns']],
    ['a.avsc', '{\n  "name": "Parcel",\n  "fields": [\n    HERE\n  ]\n}', ['Parcel', 'fields']],
    ['a.sql', 'create table a (b int);\ninsert into raw.parcels\nwith sent as (\n  HERE\n)', ['parcels', 'sent']],
    ['a.md', '# Tables\n## other\n## parcels\nHERE', ['Tables', 'parcels']],
  ])('names what holds a line of %s', (path, text, names) => {
    const line = text.split('\n').findIndex((each) => each.includes('HERE')) + 1;
    expect(enclosing(scan(path, text), line).map(({ name }) => name)).toEqual(names);
  });
});
