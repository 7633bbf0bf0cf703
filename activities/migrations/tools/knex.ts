import { matchNumbered } from './files.js';
import { type MigrationTool, Refusal } from './tool.js';

export const knex: MigrationTool = {
  name: 'Knex',
  path: matchNumbered('[cm]?[jt]s'),
  content: /\bknex\.schema\b/,
  command: () => 'npx knex migrate:latest',
  write() {
    throw new Refusal("Knex's migrations are programs that are not read here");
  },
};
