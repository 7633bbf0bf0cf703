/** Takes a column out of the SQLAlchemy or Django model that declares it. Its migration follows from that. */
import { applyEdits, makePlace } from '../flow/source/place.js';
import { removeLines } from '../flow/source/removal.js';
import { MIGRATION_TOOLS } from '../migrations/index.js';
import { whyLocked } from '../owners/send.js';
import { moveTo, openTree } from '../state/change.js';
import { makeStamp } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { amendSite, type TrackedSite } from '../state/sites.js';
import { commitFiles } from '../store/commit.js';
import { decodeFile } from '../syntax/encoding.js';
import { findName } from '../syntax/spellings.js';
import { parseFile } from '../syntax/trees/parse.js';

/** Nothing for a key, and for a column that its model names again, as an index does. */
function removeColumn(site: TrackedSite, text: string): string | undefined {
  const { path, line, name = '' } = site;
  const isOnLine = ({ offset }: { offset: number }) => text.slice(0, offset).split('\n').length === line;
  const tables = MIGRATION_TOOLS.flatMap(({ models }) => (models?.paths.test(path) ? models.read({ path, text }) : []));
  const table = tables.find(({ columns }) => columns.length > 1 && columns.some(isOnLine));
  const column = table?.columns.find((each) => isOnLine(each) && each.name === name);
  const parsed = column && parseFile(path, text);
  const statement = parsed?.find(['expression_statement']).find(({ start }) => start === column?.offset);
  const model =
    statement &&
    parsed?.find(['class_definition']).findLast(({ start, end }) => start < statement.start && statement.end <= end);
  if (!statement || !model || /\bprimary_key\b/.test(text.slice(statement.start, statement.end))) return undefined;
  const rest = text.slice(model.start, statement.start) + text.slice(statement.end, model.end);
  const edit = findName(rest, name).length
    ? undefined
    : removeLines(text, makePlace(site, statement.start, statement.end));
  return edit && applyEdits(text, [edit]);
}

export async function dropFromModels(run: Run<'sites' | 'change'>, sites: TrackedSite[]): Promise<void> {
  const declaring = sites.filter(
    ({ inFlow, basis, role, newFile }) => !inFlow && !newFile && basis === 'fact' && role === 'declares',
  );
  // From the end of each file, so that the lines of the other sites hold.
  for (const site of declaring.sort((a, b) => b.line - a.line)) {
    const tree = openTree(run, site.repo);
    const bytes = whyLocked(run, site) ? undefined : await tree.read(site.path);
    const file = bytes && decodeFile(bytes);
    const text = file && removeColumn(site, file.text);
    const content = text && file.encode(text);
    if (!content) continue;
    await moveTo(run, await commitFiles(tree, [{ path: site.path, content }], makeStamp(run, 'Draft')));
    amendSite(site, { draft: { outcome: 'changed', reason: `${site.reason} It is removed.` } });
  }
}
