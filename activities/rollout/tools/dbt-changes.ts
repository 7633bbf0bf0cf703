/** The models, seeds and snapshots that exist already, and whose output a change alters. */
import { posix } from 'node:path';
import type { Build, Definition } from '../../flow/graph/extractor.js';
import { isOpen, type Relation } from '../../flow/graph/nodes.js';
import { readCode } from '../../syntax/comments.js';
import { changesCode, type Diff, oneLine } from '../../syntax/diff.js';
import { type Change, findDecided } from '../plan/step.js';
import { compareColumns, findWidened } from './models.js';

export interface Altered extends Definition {
  relation: Relation;
  build: Build;
  gained: string[];
  lost: string[];
  /** Its name for a column whose type is widened. */
  widened?: string;
  /** How the change reaches it, if its own file does not show that. */
  through?: string;
}

const printQuery = ({ query }: Definition) =>
  query?.variants.map(({ text }) => oneLine(readCode({ path: '.sql', text }))).join('\n');

/** The macro that wrote a part of the query which the base's lacks. */
function findMacro({ change }: Change, { query, place }: Definition, old: Definition): string | undefined {
  const [was, is] = [old.query?.variants[0]?.text ?? '', query?.variants[0]];
  let at = 0;
  while (at < was.length && was[at] === is?.text[at]) at++;
  const piece = is?.pieces.findLast((each) => each.at <= at && each.place.path !== place.path);
  const above = piece ? change.readText(piece.place).slice(0, piece.place.start) : '';
  return Array.from(above.matchAll(/\{%-?\s*macro\s+(?:\w+?__)?(\w+)/g)).at(-1)?.[1];
}

function explainReach(change: Change, relation: Relation, definition: Definition, old: Definition) {
  if (printQuery(definition) !== printQuery(old)) {
    const macro = findMacro(change, definition, old);
    return macro && `the macro ${macro}`;
  }
  const input = [...change.change.findInputs(relation)].find((each) => {
    const { gained, lost } = compareColumns(change, each);
    return gained.length + lost.length > 0;
  });
  return input && `its select * from ${input.name}`;
}

/** Each after those that it reads. */
export function findAltered(diff: Diff, change: Change): Altered[] {
  const edits = new Map(diff.edits.filter(changesCode).map((edit) => [edit.path, edit]));
  // A seed's rows, and what goes into a macro that is not installed, can change with no change to the flow.
  const edited = change.change.relations.filter(({ definitions }) =>
    definitions.some(({ build, place }) => build && edits.has(place.path)),
  );
  const projects = new Set(
    diff.after.all.flatMap(({ path }) => (/(^|\/)dbt_project\.ya?ml$/.test(path) ? posix.dirname(path) : [])),
  );
  const widened = findWidened(change);
  const touched = new Set([...change.touched, ...widened.keys()]);
  return [...edited.filter((each) => !touched.has(each)), ...touched].flatMap((relation) =>
    relation.definitions.flatMap((definition) => {
      const { id, kind, build, place, query } = definition;
      const old = change.base.relation(id)?.definitions.find((each) => each.id === id);
      if (!build || !old || place.repo !== diff.repo) return [];
      // Another tool's models may say how they are built too.
      if (!projects.has(build.folder)) return [];
      const edit = place.path.endsWith('.yml') ? undefined : edits.get(place.path);
      const { gained, lost } = compareColumns(change, relation);
      const isUnseen = Boolean(query?.unknowns.length) || isOpen(change.change.resolveShape(relation));
      if (edit && isUnseen && !gained.length) gained.push(...findDecided(edit, change.decisions));
      const isRewritten =
        printQuery(definition) !== printQuery(old) || (edit && (kind === 'seed' || query?.unknowns.length));
      if (!isRewritten && !gained.length && !lost.length && !(kind === 'model' && widened.has(relation))) return [];
      const through = edit ? undefined : explainReach(change, relation, definition, old);
      return { ...definition, relation, build, gained, lost, through, widened: widened.get(relation) };
    }),
  );
}
