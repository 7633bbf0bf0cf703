import { readCode } from './comments.js';
import { getBaseName, getFolder, getStem, type Source } from './sources.js';

/** A migration's own id, and the ids of those that it follows. */
export interface Links {
  id: string;
  parents: string[];
}

export interface MigrationTool {
  name?: string;
  /** Matches its files. The groups are the folder of one series, the version, and the words after that. */
  path: RegExp;
  content?: RegExp;
  /** It stores a checksum, so even a changed comment stops it. */
  checksums?: boolean;
  /** For a tool that orders migrations by what each names, not by version. */
  links?(source: Source): Links;
  /** Applies the pending migrations. `folder` is ready for a shell. */
  command?(folder: string): string;
}

const NUMBERED = /^(?<folder>(?:.*\/)?)(?<version>\d+)_(?<words>[^/.]*)[^/]*\.\w+$/;
const IN_MIGRATIONS =
  /^(?<folder>(?:.*\/)?(?:\w*migrations?|migrate)\/(?:.*\/)?)v?(?<version>\d+(?:[._-]\d+)*)[_-]+(?<words>[^/.]*)[^/]*(?<![._](?:test|spec))\.(?:sql|cql|py|[cm]?[jt]s|go|rb|php|exs|cs)$/i;
const inOwnFolder = (file: string) =>
  new RegExp(`^(?<folder>(?:.*/)?migrations/)(?<version>\\d[\\d-]*)_(?<words>[^/]*)/${file}\\.sql$`);
const listQuoted = (text = '') => Array.from(text.matchAll(/["']([^"']+)["']/g), ([, word = '']) => word);

function readAlembicLinks(source: Source): Links {
  const code = readCode(source);
  const [id = ''] = listQuoted(/^revision\b[^=\n]*=(.*)/m.exec(code)?.[1]);
  return { id, parents: listQuoted(/^down_revision\b[^=\n]*=\s*(\([^)]*\)|.*)/m.exec(code)?.[1]) };
}

/** A dependency on another app is no parent. An app's label is taken to be its folder's name. */
function readDjangoLinks(source: Source): Links {
  const [{ path }, code] = [source, readCode(source)];
  const app = getBaseName(getFolder(getFolder(path).slice(0, -1)).slice(0, -1));
  const pairs = code.matchAll(/\(\s*["'](\w+)["']\s*,\s*["'](\d\w+)["']\s*,?\s*\)/g);
  return {
    id: getStem(path),
    parents: Array.from(pairs).flatMap(([, label, name = '']) => (label === app ? name : [])),
  };
}

/** The first row that matches wins. */
const TOOLS: MigrationTool[] = [
  {
    name: 'Flyway',
    path: /^(?<folder>(?:.*\/)?)V(?<version>\d+(?:[._]\d+)*)__(?<words>[^/.]*)[^/]*\.(?:sql|java|kt)$/,
    checksums: true,
    command: () => 'flyway migrate',
  },
  {
    name: 'Alembic',
    path: /^(?<folder>(?:.*\/)?versions\/)(?:.*\/)?(?<words>[^/]*)\.py$/,
    content: /^down_revision\b/m,
    links: readAlembicLinks,
    command: () => 'alembic upgrade head',
  },
  {
    name: 'Django',
    path: NUMBERED,
    content: /^from django\.db import .*\bmigrations\b/m,
    links: readDjangoLinks,
    command: () => 'python manage.py migrate',
  },
  { name: 'Rails', path: NUMBERED, content: /\bActiveRecord::Migration\b/, command: () => 'bin/rails db:migrate' },
  { name: 'goose', path: NUMBERED, content: /^--\s*\+goose Up/im, command: (folder) => `goose -dir ${folder} up` },
  { name: 'dbmate', path: NUMBERED, content: /^--\s*migrate:up/m, command: (folder) => `dbmate -d ${folder} up` },
  { name: 'Knex', path: NUMBERED, content: /\bknex\.schema\b/, command: () => 'npx knex migrate:latest' },
  { name: 'Prisma', path: inOwnFolder('migration'), checksums: true, command: () => 'npx prisma migrate deploy' },
  { name: 'Diesel', path: inOwnFolder('(?:up|down)'), command: () => 'diesel migration run' },
  {
    name: 'golang-migrate',
    path: /^(?<folder>(?:.*\/)?)(?<version>\d+)_(?<words>[^/]*)\.(?:up|down)\.\w+$/,
    command: (folder) => `migrate -path ${folder} -database "$DATABASE_URL" up`,
  },
  { path: IN_MIGRATIONS },
];

export interface Migration {
  tool: MigrationTool;
  folder: string;
  /** Empty where the file's name has none. */
  version: string;
  /** The same for the up and the down file of one migration. */
  words: string;
}

/** Reads a path as one of a tool's. */
export function parseMigrationPath(tool: MigrationTool, path: string): Migration | undefined {
  const groups = tool.path.exec(path)?.groups;
  return groups && { tool, folder: groups.folder ?? '', version: groups.version ?? '', words: groups.words ?? '' };
}

export function recogniseMigration(
  source: { path: string; text: string; category?: string } | undefined,
): Migration | undefined {
  if (!source || source.category === 'test') return undefined;
  const tool = TOOLS.find(({ path, content }) => path.test(source.path) && (content?.test(source.text) ?? true));
  return tool && parseMigrationPath(tool, source.path);
}

/** Compares versions part by part, as numbers: `1.10` follows `1.9`, and `007` equals `7`. */
export const byVersion = (a: Migration, b: Migration) =>
  a.version.replace(/\D/g, '.').localeCompare(b.version.replace(/\D/g, '.'), 'en', { numeric: true });
