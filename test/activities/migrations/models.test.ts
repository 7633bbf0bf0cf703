import { describe, expect, it } from 'vitest';
import { findIncompatibilities } from '../../../activities/compatibility/index.js';
import { flowOf } from '../../support/flow.js';
import { changeOf } from '../compatibility/change.js';
import { migrateModels } from './migrating.js';
import { ALEMBIC, DJANGO, editModels } from './projects.js';

const append = (project, line: string) => editModels(project, (text) => `${text}    ${line}\n`);

describe('a column on a SQLAlchemy model', () => {
  it('gets a revision that follows the head, whatever the order of the files', async () => {
    const written = await migrateModels(
      ALEMBIC,
      append(ALEMBIC, 'note = mapped_column("gift_note", String(40), server_default="none", nullable=False)'),
    );
    expect(Object.keys(written)).toEqual([expect.stringMatching(/^schema\/versions\/[\da-f]{12}_add_gift_note\.py$/)]);
    const [text] = Object.values(written);
    expect(text).toContain('down_revision = "0badcafe0002"');
    expect(text).toContain(
      'op.add_column("parcels", sa.Column("gift_note", sa.String(40), server_default="none", nullable=False))',
    );
    expect(text).toContain('op.drop_column("parcels", "gift_note")');
  });

  it.each([
    [
      'Flask-SQLAlchemy',
      'class Parcels(db.Model):\n    id = db.Column(db.Integer)\n«    note = db.Column(db.Text)\n»',
      'sa.Text(), nullable=True',
    ],
    [
      'SQLModel',
      'class Parcels(SQLModel, table=True):\n    id: int\n«    note: str | None = Field(default=None, max_length=9)\n»',
      'sa.String(9), nullable=True',
    ],
    [
      'a Table',
      'from sqlalchemy.dialects.postgresql import JSONB\nt = Table(\n  "parcels", meta,\n  Column("id", Integer),\n«  Column("note", JSONB),\n»)\n',
      'postgresql.JSONB(), nullable=True',
    ],
  ])('is read from %s', async (_, marked, definition) => {
    const base = { ...ALEMBIC, 'depot/models.py': marked.replace(/«[^»]*»/, '') };
    const written = await migrateModels(base, { 'depot/models.py': marked.replace(/[«»]/g, '') });
    expect(Object.values(written)).toEqual([expect.stringContaining(`sa.Column("note", ${definition})`)]);
  });

  it('is left to a person where the series has two heads', async () => {
    const fork = { 'schema/versions/aaaaaaaa0003_x.py': 'revision = "aaaaaaaa0003"\ndown_revision = "f00dfeed0001"\n' };
    expect(await migrateModels({ ...ALEMBIC, ...fork }, append(ALEMBIC, 'note: Mapped[Optional[str]]'))).toMatch(
      /several heads/,
    );
  });
});

it.each([
  [ALEMBIC, 'note: Mapped[str]', /rows that exist need a value/],
  [
    ALEMBIC,
    'depot_id: Mapped[Optional[int]] = mapped_column(BigInteger, ForeignKey("depots.id"))',
    /it has ForeignKey/,
  ],
  [ALEMBIC, 'note = mapped_column(String(LONGEST))', /its type/],
  [ALEMBIC, 'note = mapped_column(String, index=True)', /it has index=True/],
  [DJANGO, 'note = models.CharField(max_length=9)', /rows that exist need a value/],
  [DJANGO, 'depot = models.ForeignKey("Depot", models.CASCADE, null=True)', /a relation/],
  [DJANGO, 'note = models.CharField(choices=KINDS, null=True)', /choices=KINDS/],
])('leaves what is not plain to a person: %#', async (project, line, reason) => {
  expect(await migrateModels(project, append(project, line))).toMatch(reason);
});

it('asks nothing for a table that no migration names', async () => {
  const base = { ...ALEMBIC, ...editModels(ALEMBIC, (text) => text.replace('"parcels"', '"crates"')) };
  expect(await migrateModels(base, append(base, 'note: Mapped[Optional[str]]'))).toEqual({});
});

it.each([
  ['Alembic', ALEMBIC, 'note: Mapped[Optional[str]]'],
  ['Django', DJANGO, 'note = models.TextField(null=True)'],
])('finds a column that lacks its migration in %s, until it has one', async (_, project, line) => {
  const edits = append(project, line);
  const check = async (more) =>
    findIncompatibilities(
      [await changeOf(project, { ...edits, ...more })],
      { fields: [], notes: [] },
      await flowOf({}),
    );
  expect(await check({})).toMatchObject([{ rule: 'migration-missing', path: 'depot/models.py' }]);
  expect(await check(await migrateModels(project, edits))).toEqual([]);
});
