import { alembic } from './alembic.js';
import { dbmate } from './dbmate.js';
import { diesel } from './diesel.js';
import { django } from './django.js';
import { flyway } from './flyway.js';
import { golangMigrate } from './golang-migrate.js';
import { goose } from './goose.js';
import { knex } from './knex.js';
import { liquibase } from './liquibase.js';
import { numbered } from './numbered.js';
import { prisma } from './prisma.js';
import { rails } from './rails.js';
import type { MigrationTool } from './tool.js';

/** The first that matches a file wins. */
export const MIGRATION_TOOLS: MigrationTool[] = [
  liquibase,
  flyway,
  alembic,
  django,
  rails,
  goose,
  dbmate,
  knex,
  prisma,
  diesel,
  golangMigrate,
  numbered,
];
