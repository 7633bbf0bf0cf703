import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { installDbt } from '../dbt.mjs';
import { SQL_TYPES } from './project.mjs';

const PROGRAM = fileURLToPath(new URL('./warehouse.py', import.meta.url));

/**
 * dbt and DuckDB, for as long as `work` takes. `build(files, sources, probes)` gives the `errors` and the `models` by
 * their paths, and for each probed column of the first source the `truths`, each a list of columns for each model:
 * `made` from it, `copies` of it, `pureCopies` with no other value, and `affected` in any way. `naming` lists the files
 * that fail without a column that is made from it.
 */
export async function withWarehouse(folder, work) {
  const project = join(folder, 'project');
  mkdirSync(project, { recursive: true });
  const env = { ...process.env, DO_NOT_TRACK: '1' };
  const child = spawn(join(installDbt(), 'python'), [PROGRAM, folder], { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  async function build(files, tables, probes = []) {
    for (const each of ['models', 'macros', 'tests']) rmSync(join(project, each), { recursive: true, force: true });
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(project, path)), { recursive: true });
      // As a view, an ephemeral model gives its readers the same rows, and has rows of its own to judge.
      writeFileSync(join(project, path), text.replace("materialized='ephemeral'", "materialized='view'"));
    }
    const sources = tables.map(({ name, columns }) => ({
      name,
      columns: columns.map((column) => ({ ...column, type: SQL_TYPES[column.type] })),
    }));
    child.stdin.write(`${JSON.stringify({ sources, probes })}\n`);
    const { value, done } = await answers.next();
    if (done) throw new Error('warehouse.py has exited.');
    return JSON.parse(value);
  }

  try {
    return await work(build);
  } finally {
    child.stdin.end();
    await exited;
  }
}
