/** The migrations that are written for models, applied by the real tools to a database that has a row. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { migrateModels } from '../activities/migrations/migrating.js';
import { ALEMBIC, DJANGO, editModels } from '../activities/migrations/projects.js';
import type { Files } from '../support/flow.js';

const PYTHON = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'fieldwork/migration-tools/bin/python');
const OLD_ROW = { id: 1, grams: 250, ship_code: 'A7' };

/** Each goes up, fails if the models and the database then differ, and goes down again. */
const TOOLS = {
  Alembic: {
    project: ALEMBIC,
    script: `from alembic import command, config
settings = config.Config("alembic.ini")
command.upgrade(settings, "head")
command.check(settings)
show()
command.downgrade(settings, "-1")`,
    added:
      '    sent_at: Mapped[Optional[datetime]]\n    kind: Mapped[str] = mapped_column(String(8), server_default="box")\n',
    widen: (text: string) => text.replace('grams: Mapped[Optional[int]]', '$& = mapped_column(BigInteger)'),
  },
  Django: {
    project: DJANGO,
    script: `import django
from django.core.management import call_command
django.setup()
call_command("migrate")
call_command("makemigrations", check=True, dry_run=True, interactive=False)
show()
call_command("migrate", "post", "0002")`,
    added: '    sent_at = models.DateTimeField(null=True)\n    kind = models.CharField(max_length=8, default="box")\n',
    widen: (text: string) => text.replace('IntegerField', 'BigIntegerField'),
  },
};

const SHOW = `import json, sqlite3
def show():
    database = sqlite3.connect("depot.db")
    database.row_factory = sqlite3.Row
    print("row", json.dumps(dict(database.execute("select * from parcels").fetchone())))
    database.close()
`;

/** The row after the way up, and after the way down. */
function apply(files: Files, script: string): object[] {
  const cwd = mkdtempSync(join(tmpdir(), 'migrations-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const env = { ...process.env, DJANGO_SETTINGS_MODULE: 'settings' };
  const output = execFileSync(PYTHON, ['-c', `${SHOW}${script}\nshow()`], { cwd, env, encoding: 'utf8' });
  return Array.from(output.matchAll(/^row (.*)/gm), ([, row = '']) => JSON.parse(row));
}

describe.each(Object.entries(TOOLS))('%s', (_, { project, script, added, widen }) => {
  it.each([
    ['adds columns', (text: string) => text + added, [{ ...OLD_ROW, sent_at: null, kind: 'box' }, OLD_ROW]],
    [
      'drops one',
      (text: string) => text.replace(/ +ship_code.*\n/, ''),
      [
        { id: 1, grams: 250 },
        { ...OLD_ROW, ship_code: null },
      ],
    ],
    [
      'renames one and keeps its values',
      (text: string) => text.replace('ship_code', 'label'),
      [{ id: 1, grams: 250, label: 'A7' }, OLD_ROW],
    ],
    ['widens one', widen, [OLD_ROW, OLD_ROW]],
  ])('%s', async (_, edit, rows) => {
    const edits = editModels(project, edit);
    const written = await migrateModels(project, edits, { ship_code: 'label' });
    expect(written).toBeTypeOf('object');
    expect(apply({ ...project, ...edits, ...(written as Files) }, script)).toEqual(rows);
  });
});
