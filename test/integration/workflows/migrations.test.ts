import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { ALEMBIC, DJANGO, editModels } from '../../activities/migrations/projects.js';
import { makeRepo, scratch, writeFiles } from '../../support/repos.js';
import { serve } from '../../support/service.js';

async function run(files, request, settings = {}) {
  const folder = scratch();
  makeRepo(files, join(folder, 'app'));
  writeFiles(folder, {
    'fieldwork.yaml': stringify({ name: 'post', repos: [{ name: 'app', url: 'app', ...settings }] }),
  });
  const service = await serve(join(folder, 'fieldwork.yaml'));
  const result = await service.run({ entity: 'parcels', ...request });
  const open = result.sites.filter(({ outcome }) => outcome === 'open').map(({ reason }) => reason);
  const changed = [...new Set(result.sites.filter(({ outcome }) => outcome === 'changed').map(({ path }) => path))];
  return { status: result.status, open, texts: changed.map((path) => service.show(result, `app/${path}`)).join('\n') };
}

const add = (field) => ({ template: 'field-onboarding', like: 'ship_code', fields: [{ name: 'gift_note', ...field }] });

test('a column of a type that its SQLAlchemy model lacks gets the import, takes null, and has its revision', async () => {
  const { status, open, texts } = await run(ALEMBIC, add({ name: 'sent_on', type: 'date' }));
  expect({ status, open }).toEqual({ status: 'succeeded', open: [] });
  expect(texts).toContain('from datetime import date, datetime\n');
  expect(texts).toContain('    sent_on: Mapped[Optional[date]] = mapped_column(Date)\n');
  expect(texts).toContain('op.add_column("parcels", sa.Column("sent_on", sa.Date(), nullable=True))');
});

test("a column like one of Django's that takes no null takes null, and has its migration", async () => {
  const files = {
    ...DJANGO,
    ...editModels(DJANGO, (text) => text.replaceAll(', null=True', '').replace('null=True', '')),
  };
  const { status, open, texts } = await run(files, add({ type: 'string' }));
  expect({ status, open }).toEqual({ status: 'succeeded', open: [] });
  expect(texts).toContain('field=models.CharField(max_length=20, null=True, blank=True),');
});

test('a required column is left open, with the reason', async () => {
  const { open } = await run(DJANGO, add({ nullable: false }));
  expect(open).toContainEqual(expect.stringMatching(/rows that exist need a value for gift_note/));
});

test("the workspace's generator writes the migration, where it has one", async () => {
  const command = `printf 'from django.db import migrations\\n# parcel gift_note\\nreplaces = [("depot", "0002_rows"), ("depot", "0001_initial")]\\n' > depot/migrations/0003_auto.py`;
  const generate = [{ run: command, inputs: ['depot/models.py'], outputs: ['depot/migrations/*.py'] }];
  const { status, open, texts } = await run(DJANGO, add({}), { generate });
  expect({ status, open }).toEqual({ status: 'succeeded', open: [] });
  expect(texts).toContain('# parcel gift_note');
  expect(texts).not.toContain('AddField');
});

test('an applied migration that reads a column does not block its removal', async () => {
  const files = {
    ...ALEMBIC,
    'schema/versions/c0ffee000003_fill.py': `revision = "c0ffee000003"
down_revision = "0badcafe0002"


def upgrade():
    for parcel in session.query(Parcel):
        if parcel.ship_code:
            parcel.grams = len(parcel.ship_code)
`,
  };
  expect((await run(files, { template: 'remove-field', field: 'ship_code' })).status).not.toBe('blocked');
});
