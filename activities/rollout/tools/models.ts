/** The files of a tool's models that a change alters, whether or not the flow reads that tool's format. */
import type { Relation } from '../../flow/graph/nodes.js';
import { carries, walkDown } from '../../flow/questions/walk.js';
import { changesCode, type Diff } from '../../syntax/diff.js';
import { getFolder } from '../../syntax/sources.js';
import { sameName } from '../../syntax/spellings.js';
import { findEdited } from '../database/definitions.js';
import { type Change, findDecided, findLacking, isLive } from '../plan/step.js';

export interface AlteredModel {
  path: string;
  text: string;
  isNew: boolean;
  /** Absent where the flow does not read it. */
  relation?: Relation;
  gained: string[];
  lost: string[];
  /** The column whose type is widened, if it has that. */
  widened?: string;
}

export function compareColumns({ base, change }: Change, relation: Relation) {
  const old = base.relation(relation.id);
  const [was, is] = [old ? base.resolveShape(old).columns : [], change.resolveShape(relation).columns];
  return { gained: findLacking(is, was).map(({ name }) => name), lost: findLacking(was, is).map(({ name }) => name) };
}

/** The relations that a widened column reaches, each with its name there. Their own text need not change. */
export function findWidened(change: Change): Map<Relation, string> {
  const { widened, change: flow } = change;
  if (!widened) return new Map();
  const starts = findEdited(change, flow).flatMap((relation) =>
    flow.resolveShape(relation).columns.filter(({ name }) => sameName(name, widened)),
  );
  const { columns } = walkDown(flow, starts, carries);
  return new Map([...columns].flatMap(({ shape, name }) => (shape.relation ? [[shape.relation, name] as const] : [])));
}

/** Each after those that it reads, as far as the flow knows. */
export function findAlteredModels(
  { repo, edits }: Diff,
  change: Change,
  isModel: (file: { path: string; text: string }) => boolean,
): AlteredModel[] {
  const widened = findWidened(change);
  const models = new Map<string, AlteredModel>();
  for (const relation of new Set([...change.touched, ...widened.keys()])) {
    for (const { place } of relation.definitions) {
      const file = { path: place.path, text: change.change.readText(place) };
      if (place.repo !== repo || !isModel(file)) continue;
      const { gained, lost } = compareColumns(change, relation);
      const own = {
        ...file,
        relation,
        isNew: !change.base.relation(relation.id),
        gained,
        lost,
        widened: widened.get(relation),
      };
      if (gained.length || lost.length || own.widened) models.set(place.path, own);
    }
  }
  for (const edit of edits) {
    const { path, before, after } = edit;
    if (!after || models.has(path) || !isModel(after) || !changesCode(edit)) continue;
    models.set(path, { path, text: after.text, isNew: !before, gained: findDecided(edit, change.decisions), lost: [] });
  }
  return [...models.values()].filter(isLive);
}

/** The nearest folder above a file that has one of a project's own files. */
export function findProject({ after }: Diff, path: string, marker: RegExp): string {
  const folders = after.all.filter((file) => marker.test(file.path)).map((file) => getFolder(file.path));
  return folders.filter((folder) => path.startsWith(folder)).sort((a, b) => b.length - a.length)[0] ?? '';
}
