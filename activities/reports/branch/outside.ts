/** What a branch may break where the flow has no edges: in programs, and in files that it could not read. */
import type { Note } from '../../../contracts/comparison.js';
import { fileKey } from '../../../contracts/site.js';
import { listLosses } from '../../flow/difference/breaks.js';
import { type Difference, isMade } from '../../flow/difference/changes.js';
import { listNames, pushTo } from '../../flow/graph/catalog.js';
import { formatColumn, type Relation } from '../../flow/graph/nodes.js';
import { getRelation } from '../../flow/questions/route.js';
import type { Hit, Tree } from '../../store/tree.js';
import { guessCategory } from '../../syntax/categories.js';
import { findName, listSpellings } from '../../syntax/spellings.js';

/** What a program may call a relation. */
export const listWords = (relation: Relation) => (relation.table ? listNames(relation) : [relation.name]);

/** The files that name both a lost column and its relation, or a lost table, and that the flow does not answer for. */
export async function findMentions({ branch, changes, gone }: Difference, trees: Tree[]): Promise<Note[]> {
  const losses = [
    ...listLosses(changes).map(({ old }) => ({ relation: getRelation(old), name: old.name, label: formatColumn(old) })),
    ...gone
      .filter(isMade)
      .map((relation) => ({ relation, name: relation.table?.name ?? relation.name, label: relation.name })),
  ];
  const partlyRead = new Set(branch.unknowns.map(({ place }) => fileKey(place)));
  const isProgram = new Set(
    branch.relations.flatMap(({ definitions }) =>
      definitions.flatMap(({ inProgram, place }) => (inProgram ? fileKey(place) : [])),
    ),
  );
  const isAnswered = (key: string) => branch.settled.has(key) && !partlyRead.has(key) && !isProgram.has(key);
  const words = losses.flatMap(({ relation, name }) => [name, ...listWords(relation)]).flatMap(listSpellings);
  const notes: Note[] = [];
  for (const tree of trees) {
    const { repo } = tree;
    const files = new Map<string, Hit[]>();
    for (const hit of await tree.grep([...new Set(words)], { ignoreCase: true })) pushTo(files, hit.path, hit);
    for (const [path, hits] of files) {
      if (isAnswered(fileKey({ repo, path })) || guessCategory(path) !== 'source') continue;
      const lines = new Map<string, number | undefined>();
      const findLine = (name: string) => {
        const isIn = ({ text }: Hit) => findName(text, name).some(({ whole }) => whole);
        if (!lines.has(name)) lines.set(name, hits.find(isIn)?.line);
        return lines.get(name);
      };
      const loss = losses.find(({ relation, name }) => listWords(relation).some(findLine) && findLine(name));
      if (!loss) continue;
      const message = `This file may read ${loss.label}, which the branch removes or renames. The flow does not follow values through it.`;
      notes.push({ repo, path, line: findLine(loss.name) ?? 1, message });
    }
  }
  return notes;
}
