import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readCode } from '../../../activities/syntax/comments.js';
import { findEmbeddedSql } from '../../../activities/syntax/embedded-sql.js';
import { findLanguage, LANGUAGES } from '../../../activities/syntax/languages/index.js';
import { parseOutline } from '../../../activities/syntax/outline.js';

const ROOT = new URL('../../../', import.meta.url);
const SHARED = ['grammar', 'index', 'language', 'type-row', 'unparsed'];

/** Each declares a type `Parcel` with a member `weight`, and has a comment and a query in a string. */
const SAMPLES: Record<string, [path: string, text: string]> = {
  python: ['a.py', 'class Parcel:\n    weight: int  # note\nq = "select a from b"\n'],
  go: ['a.go', 'package a\ntype Parcel struct {\n\tweight int // note\n}\nconst q = "select a from b"\n'],
  typescript: ['a.ts', 'interface Parcel { weight: number } // note\nconst q = "select a from b";\n'],
  java: ['A.java', 'class Parcel { int weight; String q = "select a from b"; } // note\n'],
  kotlin: ['a.kt', 'class Parcel(val weight: Int) // note\nval q = "select a from b"\n'],
  scala: ['a.scala', 'case class Parcel(weight: Int) // note\nval q = "select a from b"\n'],
  rust: ['a.rs', 'struct Parcel { weight: i32 } // note\nconst Q: &str = "select a from b";\n'],
  cpp: ['a.cc', 'struct Parcel { int weight; }; // note\nauto q = "select a from b";\n'],
};

it('lists every file of the folder, and each language once', () => {
  const files = readdirSync(new URL('activities/syntax/languages/', ROOT)).map((file) => file.replace(/\.ts$/, ''));
  const names = LANGUAGES.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(files.filter((file) => !SHARED.includes(file))));
  expect(new Set(names).size).toBe(names.length);
});

describe.each(LANGUAGES.filter(({ grammar, isData }) => grammar && !isData))('$name', (language) => {
  const [path, text] = SAMPLES[language.name] ?? ['', ''];

  it('has a sample here, whose file no other language takes', () => {
    expect(findLanguage(path)).toBe(language);
    expect(Object.values(language.labels ?? {}).some((label) => label.test(path))).toBe(true);
  });

  it('has its parser among the dependencies', () => {
    const { dependencies } = JSON.parse(readFileSync(new URL('package.json', ROOT), 'utf8'));
    const parser = language.grammar?.parser ?? {};
    expect(Object.keys(dependencies)).toContain('package' in parser ? parser.package : '@ast-grep/napi');
  });

  it('has a shape for each thing that an outline tells', () => {
    const told = Object.values(language.grammar?.shapes ?? {}).map(({ is }) => is);
    expect(told).toEqual(
      expect.arrayContaining(['type', 'function', 'call', 'block', 'condition', 'binding', 'access']),
    );
  });

  it('reads a declaration, a comment and a query', () => {
    const outline = parseOutline(path, text);
    expect(outline?.errors()).toEqual([]);
    expect(outline?.declarations().map(({ name }) => name)).toContain('Parcel');
    expect(outline?.at(text.indexOf('weight')).unit).toMatchObject({
      entry: { name: 'weight' },
      scope: { name: 'Parcel' },
    });
    expect(readCode({ path, text })).not.toContain('note');
    expect(findEmbeddedSql(path, text).map((sql) => sql.text)).toEqual(['select a from b']);
  });

  it('says how its types, reserved words and tests are written', () => {
    expect(Object.keys(language.types?.scalars ?? {})).toEqual(
      expect.arrayContaining(['string', 'bool', 'int32', 'int64', 'double']),
    );
    expect(language.types?.list).toContain('%');
    expect(language.reserved?.split(/\s+/)).toContain('if');
    expect(language.unwritten).toBeTypeOf('string');
    expect(language.tests?.test).toBeInstanceOf(RegExp);
  });
});
