import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const VENV = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'fieldwork/dbt-duckdb');
const PACKAGES = ['dbt-core>=1.10,<1.11', 'dbt-duckdb>=1.10,<1.11', 'sqlglot>=30,<31'];

/** Installs dbt and sqlglot the first time, and gives the folder of their programs. */
export function installDbt() {
  const programs = join(VENV, 'bin');
  if (!existsSync(join(programs, 'dbt'))) {
    execFileSync('python3', ['-m', 'venv', '--clear', VENV]);
    execFileSync(join(programs, 'pip'), ['install', '--quiet', ...PACKAGES]);
  }
  return programs;
}
