import { expect, it } from 'vitest';
import { findPlaces, runCommand } from '../../activities/checks/index.js';
import { changed, command, pipeline } from '../activities/checks/pipeline.js';

/** Each project prints 42 from `source`. None needs a registry. */
const PROJECTS = {
  Python: {
    files: { 'main.py': 'import sys\nassert sys.prefix != sys.base_prefix\nprint(42)\n' },
    source: 'main.py',
    setup: 'python3 -m venv .venv',
    check: '.venv/bin/pip --version && .venv/bin/python main.py',
  },
  Node: {
    files: {
      'package.json': '{ "scripts": { "test": "node main.js" }, "dependencies": { "dep": "file:dep" } }',
      'dep/package.json': '{ "name": "dep", "version": "1.0.0" }',
      'dep/index.js': 'module.exports = console.log;',
      'main.js': 'const print = require("dep");\n\nprint(42);\n',
    },
    source: 'main.js',
    setup: 'npm install --offline --no-audit',
    check: 'npm test --offline',
  },
  Go: {
    files: { 'go.mod': 'module app\n\ngo 1.20\n', 'main.go': 'package main\n\nfunc main() { println(42) }\n' },
    source: 'main.go',
    setup: 'go mod download',
    check: 'go build -o app . && ./app',
  },
  Rust: {
    files: {
      'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/main.rs': 'fn main() {\n\n    println!("{}", 42);\n}\n',
    },
    source: 'src/main.rs',
    setup: 'cargo build --offline',
    check: 'cargo run --offline',
  },
  'C++': {
    files: {
      Makefile: 'app: main.cpp\n\tg++ -o app main.cpp\n',
      'main.cpp': '#include <cstdio>\n\nint main() { std::printf("%d\\n", 42); }\n',
    },
    source: 'main.cpp',
    setup: 'make',
    check: 'make && ./app',
  },
};

it.each(Object.entries(PROJECTS))('builds %s, and blames a wrong edit', async (_, { files, source, setup, check }) => {
  const base = pipeline({ app: files }, { sandbox: true, settings: { app: { setup } } });
  const edited = (value) => changed(base, 'app', { [source]: files[source].replace('42', value) });
  const run = (context) => runCommand(context, command(check), { repo: 'app' });

  const wrong = edited('nothing');
  const failure = await run(wrong);
  expect(failure.passed).toBe(false);
  expect((await findPlaces(failure.log, wrong.trees, 'app'))[0], failure.log).toEqual({
    repo: 'app',
    path: source,
    line: 3,
  });

  expect(await run(edited('43'))).toMatchObject({ passed: true, log: expect.stringMatching(/^43$/m) });
  expect(await run(base)).toMatchObject({ passed: true, log: expect.stringMatching(/^42$/m) });
});
