import { existsSync } from 'node:fs';
import { openFlow } from '../../../activities/columns/open-flow.js';
import { findIncompatibilities } from '../../../activities/compatibility/index.js';
import { commitFiles } from '../../../activities/store/commit.js';
import { makeTree } from '../../support/repos.js';

let empty;

/** One repository serves a whole test file, and is removed at its end. */
function getEmptyTree() {
  if (!empty || !existsSync(empty.dir)) empty = makeTree({});
  return empty;
}

function withFiles(parent, files) {
  const changes = Object.entries(files).map(([path, text]) => ({
    path,
    content: text === null ? null : Buffer.from(text),
  }));
  return commitFiles(parent, changes, { keptBy: 'test', date: 0, message: 'Change' });
}

/** A repository with `base`, and then `edits` on top of it. Null deletes a file. */
export async function changeOf(base, edits, repo = 'repo') {
  const before = await withFiles({ ...getEmptyTree(), repo }, base);
  return { before, after: await withFiles(before, edits) };
}

export const deciding = (...fields) => ({
  fields: fields.map((field) => ({ repo: 'repo', requested: field.name, nullable: true, ...field })),
  notes: [],
});

/** The flows of the base and of the change, with the SQL in every program. */
export async function flowsOf(changes, dialect) {
  const open = async (side) =>
    openFlow(
      await Promise.all(
        changes.map(async (each) => ({ tree: each[side], dialect, programs: await each[side].paths() })),
      ),
    );
  return { base: await open('before'), change: await open('after') };
}

export async function findingsOf(base, edits, decisions = deciding()) {
  const changes = [await changeOf(base, edits)];
  return findIncompatibilities(changes, decisions, (await flowsOf(changes)).change);
}

/** The findings for one file's edit, each as `rule:line`. With no `before`, the file is new. */
export async function rulesFor(path, before, after, decisions) {
  const findings = await findingsOf(before === undefined ? {} : { [path]: before }, { [path]: after }, decisions);
  return findings.map(({ rule, line }) => `${rule}:${line}`);
}
