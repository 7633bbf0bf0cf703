import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { listSeries, raiseVersion } from '../../../activities/migrations/index.js';
import { MIGRATION_TOOLS } from '../../../activities/migrations/tools/index.js';
import { draftField, expectDraft, type Files, flowOf, unmark } from '../../support/flow.js';
import { sample as RAILS } from '../flow/extractors/migration-history/sample.js';
import { giveWay } from '../neighbours/giving-way.js';
import { migrateTable } from './migrating.js';
import { ALEMBIC, DJANGO } from './projects.js';

const CREATE = 'CREATE TABLE parcels (grams INTEGER, ship_code VARCHAR(20));\n';
const ADD = 'ALTER TABLE parcels ADD COLUMN gift_note VARCHAR(20);\n';
const DROP = 'ALTER TABLE parcels DROP COLUMN gift_note;\n';
const CHANGE_SET = `    <changeSet id="1" author="ann">
        <createTable tableName="parcels">
            <column name="grams" type="int"/>
            <column name="ship_code" type="varchar(20)"/>
        </createTable>
    </changeSet>`;
const ADDED_SET = `    <changeSet id="add-parcels-gift_note" author="fieldwork">
        <addColumn tableName="parcels">
            <column name="gift_note" type="varchar(20)"/>
        </addColumn>
    </changeSet>`;
const wrap = (inner: string) =>
  `<?xml version="1.0" encoding="UTF-8"?>\n<databaseChangeLog xmlns="urn:changes">\n${inner}\n</databaseChangeLog>\n`;

/** Each has a `parcels` with `grams` and `ship_code`. Unless models declare that, it marks where `gift_note` goes. */
const SAMPLES: Record<string, Files> = {
  Alembic: ALEMBIC,
  Django: DJANGO,
  Rails: RAILS,
  Knex: { 'migrations/1_a.js': "exports.up = (knex) => knex.schema.createTable('parcels');\n" },
  Flyway: {
    'src/main/resources/db/migration/V1__make.sql': CREATE,
    'src/main/resources/db/migration/U1__make.sql': 'DROP TABLE parcels;\n',
    'src/main/java/db/migration/V2__Fill.java': 'class V2__Fill extends BaseJavaMigration {}\n',
    'src/main/resources/db/migration/V3__add_gift_note.sql': `«${ADD}»`,
    'src/main/resources/db/migration/U3__add_gift_note.sql': `«${DROP}»`,
  },
  'golang-migrate': {
    'db/09_make.up.sql': CREATE,
    'db/09_make.down.sql': 'DROP TABLE parcels;\n',
    'db/10_add_gift_note.up.sql': `«${ADD}»`,
    'db/10_add_gift_note.down.sql': `«${DROP}»`,
  },
  goose: {
    'db/001_make.sql': `-- +goose Up\n${CREATE}`,
    'db/002_add_gift_note.sql': `«-- +goose Up\n${ADD}\n-- +goose Down\n${DROP}»`,
  },
  dbmate: {
    'db/20241231235959_make.sql': `-- migrate:up\n${CREATE}`,
    'db/20250101000000_add_gift_note.sql': `«-- migrate:up\n${ADD}\n-- migrate:down\n${DROP}»`,
  },
  Diesel: {
    'migrations/2024-03-01-101500_make/up.sql': CREATE,
    'migrations/2024-03-01-101501_add_gift_note/up.sql': `«${ADD}»`,
    'migrations/2024-03-01-101501_add_gift_note/down.sql': `«${DROP}»`,
  },
  Prisma: {
    'prisma/migrations/20240301101500_init/migration.sql':
      'CREATE TABLE "parcels" ("grams" INTEGER, "ship_code" VARCHAR(20));\n',
    'prisma/migrations/20240301101501_add_gift_note/migration.sql':
      '«ALTER TABLE "parcels" ADD COLUMN "gift_note" VARCHAR(20);\n»',
    'prisma/schema.prisma': `datasource db {
  provider = "postgresql"
}

model Parcel {
  grams    Int?
  shipCode String? @map("ship_code") @db.VarChar(20)
«  giftNote String? @map("gift_note") @db.VarChar(20)
»
  @@map("parcels")
}
`,
  },
  Liquibase: {
    'db/changelog/master.xml': wrap(
      '    <include file="sets/01-make.xml" relativeToChangelogFile="true"/>«\n    <include file="sets/02-add-gift-note.xml" relativeToChangelogFile="true"/>»',
    ),
    'db/changelog/sets/01-make.xml': wrap(CHANGE_SET),
    'db/changelog/sets/02-add-gift-note.xml': `«${wrap(ADDED_SET)}»`,
  },
  'numbered files': { 'migrations/1_make.sql': CREATE, 'migrations/2_add_gift_note.sql': `«${ADD}»` },
};

/** A moment as Rails has it in `schema.rb`. */
const toStamp = (version: string) => `version: ${version.replace(/^(\d{4})(\d\d)(\d\d)/, '$1_$2_$3_')}`;

const listFiles = (files: Files) => Object.entries(files).map(([path, text]) => ({ path, text }));

it('lists every tool that has a file', () => {
  const folder = 'activities/migrations/tools';
  const defined = readdirSync(folder).filter((file) =>
    /: MigrationTool = /.test(readFileSync(`${folder}/${file}`, 'utf8')),
  );
  expect(MIGRATION_TOOLS).toHaveLength(defined.length);
});

describe.each(MIGRATION_TOOLS.map((tool) => [tool.name ?? 'numbered files', tool] as const))('%s', (name, tool) => {
  const sample = SAMPLES[name] ?? {};
  const { before } = unmark(sample);

  it('has a sample here that it takes for its own, a way to write, a command and a row in the manual', () => {
    expect(listSeries(listFiles(before)).map((series) => series.tool)).toEqual([tool]);
    expect(tool.write ?? tool.writeSql).toBeTypeOf('function');
    expect(Boolean(tool.command)).toBe(Boolean(tool.name));
    expect(readFileSync('docs/migrations.md', 'utf8')).toContain(`\n| ${name} |`);
  });

  if (!Object.values(sample).some((text) => text.includes('«'))) return;

  it.each(['\n', '\r\n'])('adds a column, where lines end in %j', (end) =>
    expectDraft(Object.fromEntries(listFiles(sample).map(({ path, text }) => [path, text.replaceAll('\n', end)]))),
  );

  it("gives way to a neighbour's version, wherever it has written its own", async () => {
    const { after } = unmark(sample);
    const { files, moves } = await giveWay(before, after);
    const [[from, to]] = moves;
    const raise = (text) =>
      text.replace(new RegExp(`(?<!\\d)${from}(?=[_-]+add)`, 'g'), to).replace(toStamp(from), toStamp(to));
    expect(moves).toEqual([[from, raiseVersion(from)]]);
    expect(files).toEqual(Object.fromEntries(listFiles(after).map(({ path, text }) => [raise(path), raise(text)])));
    expect(files).not.toEqual(after);
  });

  it.each([
    [{ does: 'drop', name: 'ship_code' }, ['grams int32']],
    [{ does: 'rename', name: 'ship_code', to: 'label' }, ['grams int32', 'label string']],
    [{ does: 'retype', name: 'grams', type: 'int64' }, ['grams int64', 'ship_code string']],
  ] as const)('writes %j, and leaves what was applied', async (change, columns) => {
    const written = await migrateTable(before, change);
    expect(written).toBeTypeOf('object');
    expect(Object.keys(written).filter((path) => before[path] && !tool.companions?.test(path))).toEqual([]);
    const { relations } = await flowOf({ ...before, ...(written as Files) });
    const list = relations.find((relation) => relation.name === 'parcels')?.lists[0];
    expect(list?.columns.map((column) => `${column.name} ${column.type}`).sort()).toEqual(columns);
  });
});

it('follows a table that Flyway makes in Java', () =>
  expectDraft({
    'src/main/java/db/migration/V4__Make.java': `class V4__Make { void migrate() { run("${CREATE.trim()}"); } }\n`,
    'src/main/resources/db/migration/V5__add_gift_note.sql': `«${ADD}»`,
  }));

it("gives Prisma's schema and its migration the same type", async () => {
  const { before } = unmark(SAMPLES.Prisma ?? {});
  const { changed } = await draftField(before, { fields: [{ name: 'sent_at', type: 'timestamp' }] });
  expect(Object.values(changed)).toEqual([
    expect.stringContaining('ADD COLUMN "sent_at" TIMESTAMP(3);'),
    expect.stringContaining('\n  sentAt DateTime? @map("sent_at")\n'),
  ]);
});

it("keeps a user's text a string in Ruby", async () => {
  const { changed } = await draftField(unmark(RAILS).before, { fields: [{ default: '#{exit} "a"' }] });
  expect(Object.values(changed)[0]).toContain('default: "\\#{exit} \\"a\\""');
});

describe('Liquibase', () => {
  it('appends to a changelog that holds the change sets itself', () =>
    expectDraft({ 'db/changelog.xml': wrap(`${CHANGE_SET}«\n${ADDED_SET}»`) }));

  it('writes YAML for a folder that is included whole', () =>
    expectDraft({
      'src/db/changelog/db.changelog-master.yaml':
        'databaseChangeLog:\n  - includeAll:\n      path: classpath:db/changelog/sets/\n',
      'src/db/changelog/sets/1_make.yaml': `databaseChangeLog:
  - changeSet:
      id: 1
      changes:
        - createTable:
            tableName: parcels
            columns:
              - column: { name: ship_code, type: text }
`,
      'src/db/changelog/sets/2_add_gift_note.yaml': `«databaseChangeLog:
  - changeSet:
      id: add-parcels-gift_note
      author: fieldwork
      changes:
        - addColumn:
            tableName: parcels
            columns:
              - column:
                  name: gift_note
                  type: text
»`,
    }));

  it('writes formatted SQL', () =>
    expectDraft({
      'db/changelog.sql': `--liquibase formatted sql\n--changeset ann:1\n${CREATE}«\n--changeset fieldwork:add_gift_note-parcels\n${ADD}--rollback ${DROP}»`,
    }));
});

describe('a materialized view of ClickHouse', () => {
  const tables = (engine: string) => `CREATE TABLE inbox (id UInt64, ship_code Nullable(String)) ENGINE = ${engine};
CREATE TABLE parcels (id UInt64, ship_code Nullable(String)) ENGINE = MergeTree ORDER BY id;
CREATE MATERIALIZED VIEW feed TO parcels AS SELECT id, ship_code FROM inbox WHERE id > 0;
`;
  const add = (table: string) => `ALTER TABLE ${table} ADD COLUMN gift_note Nullable(String);\n`;
  const query = (more: string) =>
    `ALTER TABLE feed MODIFY QUERY\nSELECT id, ship_code${more} FROM inbox WHERE id > 0;\n`;

  it('takes its new query after both tables have the column, and its old one before they lose it', () =>
    expectDraft({
      'migrations/1_make.up.sql': tables('Null'),
      'migrations/1_make.down.sql': 'DROP VIEW feed;\n',
      'migrations/2_add_gift_note.up.sql': `«${add('inbox')}${add('parcels')}${query(', gift_note')}»`,
      'migrations/2_add_gift_note.down.sql': `«${query('')}${DROP.replace('parcels', 'inbox')}${DROP}»`,
    }));

  it('starts from the query that a later migration gave it', async () => {
    const { changed } = await draftField({
      'migrations/1_make.sql': tables('Null'),
      'migrations/2_more.sql': query('').replace('> 0', '> 5'),
    });
    expect(changed['migrations/3_add_gift_note.sql']).toContain(
      'SELECT id, ship_code, gift_note FROM inbox WHERE id > 5;',
    );
  });

  it('has its Kafka table made again, which takes no ALTER', () =>
    expectDraft({
      'migrations/1_make.sql': tables("Kafka('broker', 'topic', 'group', 'JSONEachRow')"),
      'migrations/2_add_gift_note.sql': `«${add('parcels')}DROP TABLE inbox SYNC;
CREATE TABLE inbox (id UInt64, ship_code Nullable(String), gift_note Nullable(String)) ENGINE = Kafka('broker', 'topic', 'group', 'JSONEachRow');
${query(', gift_note')}»`,
    }));
});
