import type { ListChange } from '../../../activities/flow/graph/extractor.js';
import { applyEdits } from '../../../activities/flow/source/place.js';
import { findModelChanges, type MigrationEdit, writeModelMigration } from '../../../activities/migrations/index.js';
import { readDiff } from '../../../activities/syntax/diff.js';
import { type Files, flowOf } from '../../support/flow.js';
import { changeOf } from '../compatibility/change.js';

function applyAll(files: Files, edits: MigrationEdit[]): Files {
  const paths = [...new Set(edits.map(({ path }) => path))];
  return Object.fromEntries(
    paths.map((path) => [
      path,
      applyEdits(
        files[path] ?? '',
        edits.filter((edit) => edit.path === path),
      ),
    ]),
  );
}

/** The files that are written for a change to a column of `parcels`, which migrations declare; or the refusal. */
export async function migrateTable(files: Files, change: ListChange): Promise<Files | string> {
  const flow = await flowOf(files);
  const list = flow.relations.find(({ name }) => name === 'parcels')?.lists.find(({ migrate }) => migrate);
  const written = list?.migrate?.([change], { does: change.does, names: [change.name] }) ?? {
    refusal: 'no such table',
  };
  return 'refusal' in written ? written.refusal : applyAll(files, written.edits);
}

/** The same for an edit of some models. */
export async function migrateModels(
  files: Files,
  edits: Files,
  renames?: Record<string, string>,
): Promise<Files | string> {
  const [found] = await findModelChanges(await readDiff(await changeOf(files, edits)), renames);
  if (!found) return {};
  const written = writeModelMigration(found);
  return 'refusal' in written ? written.refusal : applyAll(files, written.edits);
}
