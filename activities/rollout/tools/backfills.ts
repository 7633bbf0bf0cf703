import { recogniseMigration } from '../../migrations/index.js';
import { shellWord } from '../../syntax/shell.js';
import { isLive, type Planner } from '../plan/step.js';

const RUNNERS: Record<string, string> = {
  py: 'python3',
  sh: 'bash',
  js: 'node',
  mjs: 'node',
  go: 'go run',
  rb: 'ruby',
};

/** Fieldwork writes a backfill, and never runs one. */
export const planBackfills: Planner = ({ edits }) =>
  edits.flatMap(({ path, status, after }) => {
    const isJob = /backfill/i.test(path) && !/(^|\/)(__init__\.py|\.\w+)$/.test(path);
    if (status !== 'added' || !isJob || !after || !isLive(after) || recogniseMigration(after)) return [];
    const runner = RUNNERS[path.slice(path.lastIndexOf('.') + 1)];
    return {
      kind: 'backfill',
      phase: 'fill',
      path,
      text: 'Run this backfill once the column exists and live writers fill it. Read it first, for the range that it needs.',
      command: runner && `${runner} ${shellWord(`./${path}`)}`,
      oldRows: 'They lack the value until it has run, and for good outside its range.',
    } as const;
  });
