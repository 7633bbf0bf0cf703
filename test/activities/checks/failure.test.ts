import { describe, expect, it } from 'vitest';
import { cutExcerpt, findPlaces } from '../../../activities/checks/index.js';
import { makeTree } from '../../support/repos.js';

const filled = (...paths) => Object.fromEntries(paths.map((path) => [path, '']));
const trees = [
  makeTree(
    filled(
      ...['src/main.cpp', 'src/fill.h', 'src/a.ts', 'src/lib.rs', 'src/my café.c', 'src/main/java/x/Row.java'],
      ...['load.py', 'rows.py', 'tests/test_rows.py', 'pkg/row/row_test.go', 'proto/v1/row.proto', 'README.md'],
      ...['dbt/models/rows.sql', 'dbt/models/rows.yml', 'one/same.go', 'two/same.go'],
    ),
    'app',
  ),
  makeTree(filled('gen/row.h', 'load.py'), 'lib'),
];

const LOGS = {
  gcc: [
    `src/fill.h:3:7: warning: unused variable 'x' [-Wunused-variable]
In file included from src/main.cpp:2:
src/fill.h: In function 'void fill(Row&)':
src/fill.h:14:9: error: 'struct Row' has no member named 'code'
lib/gen/row.h:5:8: note: 'Row' declared here
/usr/include/c++/12/vector:9:1: error: no match`,
    ['app/src/fill.h:14', 'app/src/main.cpp:2', 'lib/gen/row.h:5'],
  ],
  'gcc, in another repository': ['../lib/gen/row.h:8:1: error: expected ";"', ['lib/gen/row.h:8']],
  'gcc, from a build folder': ['../src/my café.c:4:1: error: expected ";"', ['app/src/my café.c:4']],
  tsc: ["src/a.ts(12,5): error TS2322: Type 'string' is not assignable", ['app/src/a.ts:12']],
  ESLint: ["app/src/a.ts\n  7:3  error  'x' is not defined  no-undef", ['app/src/a.ts:7']],
  Node: ['TypeError: x\n    at fill (file://app/src/a.ts:3:9)\n    at node:internal/main:1:1', ['app/src/a.ts:3']],
  Go: ['--- FAIL: TestRow (0.00s)\n    row_test.go:21: got 1\n    same.go:2: which?', ['app/pkg/row/row_test.go:21']],
  rustc: [
    'warning: unused import\n --> src/lib.rs:1:5\nerror[E0063]: missing field `code`\n  --> src/lib.rs:40:9',
    ['app/src/lib.rs:40'],
  ],
  Maven: ['[ERROR] app/src/main/java/x/Row.java:[9,17] cannot find symbol', ['app/src/main/java/x/Row.java:9']],
  Python: [
    `Traceback (most recent call last):
  File "load.py", line 30, in <module>
  File "lib/load.py", line 8, in load
  File "app/.venv/lib/site-packages/other/rows.py", line 1, in get
KeyError: 'code'`,
    ['lib/load.py:8', 'app/load.py:30'],
  ],
  pytest: [
    `tests/test_rows.py:9: in test_row
rows.py:4: in build
E   KeyError: 'code'
FAILED tests/test_rows.py::test_row - KeyError: 'code'`,
    ['app/rows.py:4', 'app/tests/test_rows.py:9'],
  ],
  dbt: [
    '10:00:01  Database Error in model rows (models/rows.sql)\n  compiled code at target/run/x/models/rows.sql',
    ['app/dbt/models/rows.sql:1'],
  ],
  'a CI runner': [
    '/home/runner/work/x/x/src/fill.h:14:9: error: no member\n/opt/lib/site-packages/rows.py:1: error: bad',
    ['app/src/fill.h:14'],
  ],
  buf: ['v1/row.proto:11:3:Field "2" on message "Row" changed type.', ['app/proto/v1/row.proto:11']],
  sqlfluff: ['== [dbt/models/rows.sql] FAIL\nL:  12 | P:   5 | LT02 | Expected indent', ['app/dbt/models/rows.sql:12']],
  'a script': ['Reading README.md\nerror: dbt/models/rows.yml, line 6: no description.', ['app/dbt/models/rows.yml:6']],
  'a script that names no line': ['rows.py: the field code has no type', ['app/rows.py:1']],
  'a tool that names no file': ['make: *** [all] Error 2', []],
};

describe('the places in a log', () => {
  it.each(Object.entries(LOGS))('are found for %s', async (_, [log, expected]) => {
    const places = await findPlaces(log, trees, 'app');
    expect(places.map(({ repo, path, line }) => `${repo}/${path}:${line}`)).toEqual(expected);
  });

  it('are found with no repository to start from, where only one has the file', async () => {
    const places = await findPlaces('load.py:1: error\ngen/row.h:2: error', trees);
    expect(places).toEqual([{ repo: 'lib', path: 'gen/row.h', line: 2 }]);
  });
});

describe('an excerpt', () => {
  const noise = (count, text) => Array.from({ length: count }, (_, number) => `${text} ${number}`);

  it('is the whole of a short log', () => {
    expect(cutExcerpt('one\n\ntwo\n')).toBe('one\ntwo');
  });

  it('holds the first error with its context, and the end', () => {
    const log = [
      ...noise(200, 'a.c:1:1: warning: unused'),
      ...noise(50, 'test_error_path PASSED, 0 errors'),
      ...['In function fill:', 'a.c:9:1: error: the cause', '  9 | row.code = 1;'],
      ...noise(500, 'a.c:10:1: error: consequence'),
      'make: *** Error 1',
    ];
    const lines = cutExcerpt(log.join('\n')).split('\n');
    expect(lines.length).toBeLessThanOrEqual(40);
    expect(lines.slice(2, 5)).toEqual(['In function fill:', 'a.c:9:1: error: the cause', '  9 | row.code = 1;']);
    expect(lines.at(-1)).toBe('make: *** Error 1');
  });

  it('is the end of a log that names no error, with long lines cut', () => {
    const excerpt = cutExcerpt([...noise(100, 'step'), 'x'.repeat(100_000)].join('\n'));
    expect(excerpt).toMatch(/^…\nstep 62\n[^…]*step 99\nx{300}…$/);
  });
});
