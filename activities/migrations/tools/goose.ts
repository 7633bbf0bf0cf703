import { matchNumbered } from './files.js';
import { writeMarked } from './sql.js';
import type { MigrationTool } from './tool.js';

export const goose: MigrationTool = {
  name: 'goose',
  path: matchNumbered('sql|go'),
  content: /^--\s*\+goose Up|\bgoose\.Add\w*Migration/im,
  command: (folder) => `goose -dir ${folder} up`,
  writeSql: writeMarked('-- +goose Up', '-- +goose Down'),
};
