import { expect, it } from 'vitest';
import { findEmbeddedSql, mayHoldSql, PLACEHOLDER } from '../../../activities/syntax/embedded-sql.js';

/** The SQL of a file, once each verbatim piece is seen to be where it says. */
function extract(path: string, file: string): string[] {
  return findEmbeddedSql(path, file).map(({ text, pieces }) => {
    for (const [index, { at, start, end, verbatim }] of pieces.entries()) {
      if (verbatim) expect(text.slice(at, pieces[index + 1]?.at)).toBe(file.slice(start, end));
    }
    return text.replaceAll(PLACEHOLDER, '?').replace(/\s+/g, ' ').trim();
  });
}

const dollar = '$';

it.each([
  ['a.py', 'q = ("select é, b "  # why\n     f"from {table}")'],
  ['a.py', 'q = """\n-- \nselect é, b\\nfrom {0}""".format(t)', '-- '],
  ['a.py', 'q = "select é, b from %s" % t'],
  ['a.go', 'package a\nvar q = `select é, b ` + "from " + t\n'],
  ['a.ts', `const q = sql\`select é, b from ${dollar}{t.name}\`;`],
  ['A.java', 'class A { String q = """\n select é, b """ + "from " + t(); }'],
  ['a.kt', `val q = "select é, b " + """from ${dollar}{t.name}"""`],
  ['a.kt', 'val q = "select é, b from $t"'],
  ['a.scala', 'val q = s"""select é, b\n  |from $t""".stripMargin'],
  ['a.rs', 'fn f() { format!(r#"select é, b from {t}"#); }'],
  ['a.cc', 'auto q = R"sql(select é, b )sql" "from " + t;'],
])('reads a statement in %s: %s', (path, text, before = '') => {
  expect(extract(path, text)).toEqual([`${before}select é, b from ?`]);
});

it('passes over prose and comments', () => {
  const text =
    '# select a from b\ndef f():\n    """Select the rows from a table."""\n    log("update failed to set up")';
  expect(extract('a.py', text)).toEqual([]);
  expect(mayHoldSql('a.py', 'x = 1')).toBe(false);
  expect(mayHoldSql('a.yml', 'q: select a from b')).toBe(false);
});

const notebook = (language: string, ...cells: string[]) =>
  JSON.stringify({
    cells: [
      { cell_type: 'markdown', source: ['select no from prose'] },
      ...cells.map((cell) => ({ cell_type: 'code', source: cell.split(/(?<=\n)/) })),
    ],
    metadata: { kernelspec: { language } },
  });

it("reads a notebook's magics and the strings of its cells", () => {
  const cells = [
    '%%sql --save x\nselect "a"\nfrom t',
    '%sql\nselect b from t',
    'r = %sql select c from t\nspark.sql(f"""select d\nfrom {t}""")',
  ];
  expect(extract('a.ipynb', notebook('python', ...cells))).toEqual([
    'select "a" from t',
    'select b from t',
    'select c from t',
    'select d from ?',
  ]);
  expect(extract('a.ipynb', notebook('sql', 'select a from t', '%md\nselect from'))).toEqual(['select a from t']);
});

it('reads the SQL cells of an exported notebook', () => {
  const cells = ['# MAGIC %sql\r\n# MAGIC select a\r\n# MAGIC from t', '# MAGIC %md\r\n# MAGIC select b from t'];
  expect(extract('a.py', cells.join('\r\n\r\n# COMMAND ----------\r\n\r\n'))).toEqual(['select a from t']);
});
