/** The events or tables that stand beside the precedent. What they all have is a convention, and not the precedent's own. */
import { nameKey } from '../discovery/entity.js';
import { getFolder, type Source, type Sources } from '../syntax/sources.js';
import { spell, splitWords } from '../syntax/spellings.js';
import { type Declaration, findDeclarations } from './declarations.js';
import { findMentions, type Naming, nameSibling, normaliseLine, rename } from './names.js';

export interface Sibling {
  toSibling: Naming;
  own: Naming;
  declarations: Declaration[];
}

const MOST_SIBLINGS = 5;
const MOST_LINES = 20;
const LONGEST_LINE = 300;

/** The names that other lines have where this one has the precedent's, if they are the same in all else. */
function listAlike(naming: Naming, line: string, others: string[], path: string): string[] {
  const [first] = findMentions(naming, line);
  if (!first || line.length > LONGEST_LINE) return [];
  const stemStart = findMentions({ ...naming, pairs: naming.pairs.slice(1) }, line)[0] ?? first;
  const tidy = (text: string) => text.replace(/^(\s*)(\}\s*)?(else\s+|el(?=if\b))/, '$1');
  const before = tidy(line.slice(0, stemStart.start));
  const after = /^[\w-]*/.exec(line.slice(stemStart.end))?.[0] ?? '';
  return others.flatMap((other) => {
    const word = tidy(other).startsWith(before) ? (/^[\w-]+/.exec(tidy(other).slice(before.length))?.[0] ?? '') : '';
    const name = word.endsWith(after) ? spell(word.slice(0, word.length - after.length), 'snake') : '';
    const isAlike =
      name && normaliseLine(rename(nameSibling(naming, name).toSibling, line, path)) === normaliseLine(other);
    return isAlike ? name : [];
  });
}

/** A name counts once for each line of a file, and each file of a folder, that differs from the precedent's only by it. */
async function countVotes(naming: Naming, files: Source[], sources: Sources): Promise<Map<string, number>> {
  const votes = new Map<string, number>();
  for (const { repo, path, text, category } of files) {
    const folder = getFolder(path);
    const near = sources.all.filter((file) => file.repo === repo && getFolder(file.path) === folder);
    const beside = near.map((file) => file.path);
    // A series of migrations is one script.
    const texts = category === 'migration' ? (await sources.read(near)).map((file) => file.text) : [text];
    const lines = [...new Set(texts.flatMap((each) => each.split('\n')))];
    const own = text
      .split('\n')
      .filter((line) => findMentions(naming, line).length)
      .slice(0, MOST_LINES);
    for (const alike of [
      listAlike(naming, path, beside, ''),
      ...own.map((line) => listAlike(naming, line, lines, path)),
    ])
      for (const name of new Set(alike)) votes.set(name, (votes.get(name) ?? 0) + 1);
  }
  return votes;
}

export async function findSiblings(
  naming: Naming,
  files: Source[],
  sources: Sources,
  isEdited: (file: Source) => boolean,
): Promise<Sibling[]> {
  const asked = naming.pairs.flat().map(nameKey);
  const votes = [...(await countVotes(naming, files, sources))]
    .filter(([name]) => !asked.includes(nameKey(name)))
    .sort((a, b) => b[1] - a[1]);
  const most = votes[0]?.[1] ?? 0;
  const likely = votes.filter(([, count]) => count * 4 > most * 3).map(([name]) => name);
  // Events of the same thing share more than events as such do.
  const [subject] = splitWords(naming.stem);
  const near = naming.isTable ? [] : likely.filter((name) => splitWords(name)[0] === subject);
  const named = (near.length ? near : likely).slice(0, MOST_SIBLINGS).map((name) => nameSibling(naming, name));
  return Promise.all(
    named.map(async (sibling) => {
      const places = files.map(({ repo, path }) => ({ repo, path: rename(sibling.toSibling, path) }));
      const migrations = files.some(({ category }) => category === 'migration')
        ? await sources.containing([sibling.own.stem], ['*.sql'])
        : [];
      const read = await sources.read([...places, ...migrations]);
      return { ...sibling, declarations: findDeclarations(sibling.own, read.filter(isEdited)) };
    }),
  );
}
