import { matchNumbered } from './files.js';
import { writeMarked } from './sql.js';
import type { MigrationTool } from './tool.js';

export const dbmate: MigrationTool = {
  name: 'dbmate',
  path: matchNumbered('sql'),
  content: /^--\s*migrate:up/m,
  command: (folder) => `dbmate -d ${folder} up`,
  writeSql: writeMarked('-- migrate:up', '-- migrate:down'),
};
