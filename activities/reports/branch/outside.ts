/** What a branch may break where the flow has no edges: in programs, and in files that it could not read. */
import type { Note } from '../../../contracts/comparison.js';
import { type Finding, fileKey } from '../../../contracts/site.js';
import { listLosses } from '../../flow/difference/breaks.js';
import { type Difference, isMade } from '../../flow/difference/changes.js';
import { listNames, pushTo } from '../../flow/graph/catalog.js';
import { formatColumn, type Relation } from '../../flow/graph/nodes.js';
import { getRelation } from '../../flow/questions/route.js';
import type { Hit, Tree } from '../../store/tree.js';
import { guessCategory, isKeptByTools } from '../../syntax/categories.js';
import { findName, listSpellings } from '../../syntax/spellings.js';

/** What a program may call a relation. */
export const listWords = (relation: Relation) => (relation.table ? listNames(relation) : [relation.name]);

/** The rule of a mention in a file whose path suggests that it is no part of the pipeline. */
export const MENTIONED = 'flow-mentioned';

/**
 * The files that name both a lost column and its relation, or a lost table, and that the flow does not answer for. A
 * path like a test's or a sample's is only a guess, so such a file is still named, among the `warnings`.
 */
export async function findMentions({ branch, changes, gone }: Difference, trees: Tree[]) {
  const losses = [
    ...listLosses(changes).map(({ old }) => ({ relation: getRelation(old), name: old.name, label: formatColumn(old) })),
    ...gone
      .filter(isMade)
      .map((relation) => ({ relation, name: relation.table?.name ?? relation.name, label: relation.name })),
  ];
  const partlyRead = new Set(branch.unknowns.flatMap(({ place, dangling }) => (dangling ? [] : fileKey(place))));
  const isProgram = new Set(
    branch.relations.flatMap(({ definitions }) =>
      definitions.flatMap(({ inProgram, place }) => (inProgram ? fileKey(place) : [])),
    ),
  );
  const isAnswered = (key: string) => branch.settled.has(key) && !partlyRead.has(key) && !isProgram.has(key);
  const words = losses.flatMap(({ relation, name }) => [name, ...listWords(relation)]).flatMap(listSpellings);
  const unseen: Note[] = [];
  const warnings: Finding[] = [];
  for (const tree of trees) {
    const { repo } = tree;
    const files = new Map<string, Hit[]>();
    for (const hit of await tree.grep([...new Set(words)], { ignoreCase: true })) pushTo(files, hit.path, hit);
    for (const [path, hits] of files) {
      if (isAnswered(fileKey({ repo, path })) || isKeptByTools(path)) continue;
      const lines = new Map<string, number | undefined>();
      const findLine = (name: string) => {
        const isIn = ({ text }: Hit) => findName(text, name).some(({ whole }) => whole);
        if (!lines.has(name)) lines.set(name, hits.find(isIn)?.line);
        return lines.get(name);
      };
      const loss = losses.find(({ relation, name }) => listWords(relation).some(findLine) && findLine(name));
      if (!loss) continue;
      const at = { repo, path, line: findLine(loss.name) ?? 1 };
      const lost = `${loss.label}, which the branch removes or renames`;
      if (guessCategory(path) === 'source') {
        unseen.push({ ...at, message: `This file may read ${lost}. The flow does not follow values through it.` });
      } else {
        const message = `This file names ${lost}. Its path suggests that it is no part of the pipeline; if it is, it may break.`;
        warnings.push({ ...at, rule: MENTIONED, message });
      }
    }
  }
  return { unseen, warnings };
}
