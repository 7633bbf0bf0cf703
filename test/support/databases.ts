/** Real databases, each with `run` for a script and `query` for rows of text, and a `reset` to an empty one. */
import { execFileSync, spawn } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { DuckDBInstance } from '@duckdb/node-api';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'fieldwork');
const DEBIAN = '/usr/lib/postgresql';

/** A server of its own, on a socket in a new folder. */
export function startPostgres() {
  const bin = existsSync(DEBIAN)
    ? join(DEBIAN, readdirSync(DEBIAN).sort().at(-1), 'bin')
    : join(CACHE, 'postgresql/bin');
  const folder = mkdtempSync(join(tmpdir(), 'pg-'));
  // The server refuses to run as root.
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const call = (program, args, input) =>
    execFileSync(join(bin, program), args, { ...user, cwd: folder, input, encoding: 'utf8', stdio: 'pipe', env: {} });
  call('initdb', ['-D', 'data', '-U', 'test', '--no-sync', '--auth=trust']);
  call('pg_ctl', ['start', '-w', '-D', 'data', '-l', 'log', '-o', `-k ${folder} -h '' -F`]);
  const run = (sql) => call('psql', ['-h', folder, '-U', 'test', '-XqAt', '-v', 'ON_ERROR_STOP=1', 'postgres'], sql);
  return {
    run,
    query: (sql) => run(sql).split('\n').filter(Boolean),
    reset: () => run('drop schema public cascade; create schema public'),
    stop() {
      call('pg_ctl', ['stop', '-D', 'data', '-m', 'immediate']);
      rmSync(folder, { recursive: true });
    },
  };
}

export async function startDuckDb() {
  let connection;
  return {
    run: (sql) => connection.run(sql),
    query: async (sql) => (await connection.runAndReadAll(sql)).getRowsJson().map((row) => row.join('|')),
    async reset() {
      connection?.closeSync();
      connection = await (await DuckDBInstance.create(':memory:')).connect();
    },
    stop: () => connection?.closeSync(),
  };
}

const SERVE = `
import json, sys
for line in sys.stdin:
    name, *args = json.loads(line)
    try: answer = {"rows": globals()[name](*args)}
    except Exception as error: answer = {"error": f"{error}, in: {args}"}
    print(json.dumps(answer), flush=True)
`;

function startInPython(python, program) {
  const child = spawn(python, ['-c', program + SERVE], { stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const ask =
    (name) =>
    async (...args) => {
      child.stdin.write(`${JSON.stringify([name, ...args])}\n`);
      const { rows, error } = JSON.parse((await lines.next()).value);
      if (error) throw new Error(error);
      return rows;
    };
  return { run: ask('run'), query: ask('query'), reset: ask('reset'), stop: () => child.stdin.end() };
}

export const startSqlite = () =>
  startInPython(
    'python3',
    `
import sqlite3
def reset():
    global db
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.execute("pragma foreign_keys = on")
def run(sql): db.executescript(sql)
def query(sql): return ["|".join("" if value is None else str(value) for value in row) for row in db.execute(sql)]
`,
  );

export const startClickHouse = () =>
  startInPython(
    join(CACHE, 'chdb/bin/python'),
    `
from chdb.session import Session
db = Session()
def run(sql):
    for statement in filter(str.strip, sql.split(";")): db.query(statement)
def reset(): run("use default; drop database if exists shop sync; create database shop; use shop")
def query(sql): return str(db.query(sql, "TSVRaw")).replace("\\\\N", "").replace("\\t", "|").splitlines()
`,
  );
