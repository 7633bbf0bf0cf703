import type { Role, Search, Site } from '../../contracts/site.js';
import { finalSelect, modelsOf } from '../syntax/models.js';
import { isData, lineAt, spanAt } from '../syntax/scan.js';
import { refOf, type Source } from '../syntax/sources.js';
import { nameKey } from './entity.js';
import { identifierOf, type Mention } from './mentions.js';
import { lineOf } from './places.js';
import { isInTest, type Use } from './roles.js';

/** What the words just before a table's or a topic's name say is done with it. The first row that matches wins. */
const VERBS: [Role, RegExp][] = [
  ['fills', /\b(into|update|overwrite(\s+table)?|delete\s+from|truncate(\s+table)?)\s+[^\s]*$/i],
  ['declares', /\b(table|view|stream|exists|class|struct|message|interface|record)\s+[^\s]*$/i],
  ['reads', /\b(from|join)\s+[^\s]*$|\b(ref|source)\s*\([^)]*$/i],
  ['reads', /(subscri|consum|listen|read|poll|fetch|query|input|depends)[^\n]*$/i],
  ['fills', /(produc|publish|send|emit|write|insert|sink|output|save)[^\n]*$/i],
];

const DOES: Record<Role, string> = {
  declares: 'is declared here',
  fills: 'is filled here',
  carries: 'is named here',
  reads: 'is read here',
  describes: 'is described here',
  tests: 'is used by this test',
};

/** What a line does with a table, a topic or a model. */
export function useOfTable(mention: Mention): Use {
  const { source, identifier, place } = mention;
  const use = (role: Role, needed = true) => ({ role, does: DOES[role], needed });
  if (spanAt(source.scan, mention.start)?.kind === 'comment') return use('describes', false);
  if (source.nature === 'docs') return use('describes');
  const before = source.code.slice(Math.max(0, identifier.start - 160), identifier.start);
  const line = lineOf(source, mention.line);
  if (/^\s*(import|#include|use|from \S+ import)\b/.test(line)) return use('carries', false);
  // In SQL, the name before a dot only qualifies a column of a table that FROM has named.
  if (place.model && source.text[identifier.end] === '.') return use('reads', false);
  const verbs = place.model ? VERBS.slice(0, 3) : VERBS;
  const holder = place.within.at(-1)?.name ?? '';
  const role = [before, holder].flatMap((text) => verbs.find(([, verb]) => verb.test(text))?.[0] ?? [])[0];
  if (role) return use(role);
  if (isData(source.scan) && /^\W*name\W+[\w.-]+\W*$/.test(line)) {
    return use(/^(models|sources|seeds):/m.test(source.text) ? 'describes' : 'declares');
  }
  return use(
    isInTest(place) ? 'tests' : 'carries',
    nameKey(identifierOf(mention)) === nameKey(mention.followed.name) && !place.model,
  );
}

/** A model that has its name from its file is declared there, though the file never spells it. */
export function modelsNamed(files: Source[], { follow, reach }: Search): Site[] {
  const keys = follow.map(nameKey);
  return files.flatMap(modelsOf).flatMap((model) => {
    const { source, name } = model;
    if (!keys.includes(nameKey(name)) || source.code.slice(model.start, model.end).includes(name)) return [];
    const line = lineAt(source.scan, finalSelect(model)?.start ?? model.start);
    const rank = reach === 'readers' ? 'consider' : 'edit';
    return { ...refOf(source), line, rank, reason: `${name} is made by this file.`, role: 'declares' };
  });
}
