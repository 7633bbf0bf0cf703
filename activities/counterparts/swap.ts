/** Gives a copy of the precedent's declaration the request's fields in place of the precedent's own. */
import type { Site } from '../../contracts/site.js';
import type { SqlDialect } from '../../contracts/workspace.js';
import { applyEdits, type Edit, replacement } from '../draft/edits.js';
import { draftFile, listCopied } from '../draft/file.js';
import { type Addition, open } from '../draft/task.js';
import { buildFlow } from '../flow/index.js';
import { measureTokens } from '../flow/sql/tokens.js';
import { spellName } from '../flow/sql/words.js';
import { hash } from '../store/hash.js';
import { readCode } from '../syntax/comments.js';
import { findLanguage } from '../syntax/languages/index.js';
import { type Entry, parseOutline, type Span } from '../syntax/outline.js';
import { findName, respell, sameName } from '../syntax/spellings.js';
import { findUses, isWithin, listFields, listSelects, type Region, removeSpans, walkEntries } from './fields.js';

export interface Swap {
  added: Addition[];
  /** The precedent's fields that the new one has too, and those that it has not. */
  kept: string[];
  dropped: string[];
  dialect?: SqlDialect;
}

const MOST_MODELS = 4;
const OWN_SECTION = /^((data_|unit_)?tests|semantic_models|metrics|examples)$/;

/** The region after some edits, of which those before it move it. */
export function editRegion(region: Region, edits: Edit[]): Region {
  const text = applyEdits(region.text, edits);
  const moved = edits
    .filter(({ end }) => end < region.start)
    .reduce((sum, edit) => sum + edit.text.length - edit.end + edit.start, 0);
  return { path: region.path, text, start: region.start + moved, end: region.end + text.length - region.text.length };
}

/** A format that the flow reads knows best how a column is written in it. */
async function addInFlow(region: Region, { added, dialect }: Swap, like: string): Promise<Edit[] | undefined> {
  const file = { repo: '', path: region.path, text: region.text, id: hash(region.text) };
  const read = async (paths: string[]) => (paths.includes(file.path) ? [file] : []);
  const { relations } = await buildFlow([{ name: '', paths: [file.path], read, dialect }]);
  const lists = relations.flatMap(({ lists: own }) => own).filter(({ role }) => role === 'declares');
  const additions = lists.flatMap(({ columns, add }) => {
    const model = columns.find(({ name, place }) => sameName(name, like) && isWithin(region)(place));
    const habit = columns.find(({ name }) => /_|[a-z][A-Z]/.test(name))?.name ?? '';
    const spelt = added.map((field) => ({ ...field, name: habit ? respell(field.name, habit) : field.name }));
    return (model && add?.(spelt, model.name, 'last')) || [];
  });
  const refused = additions.find((each) => 'refusal' in each);
  if (refused) throw open(refused.refusal.replace(/\.$/, ''));
  return additions.length ? additions.flatMap((each) => ('edits' in each ? each.edits : [])) : undefined;
}

/** Each list of a query that names the precedent's columns gets the new ones, as plain names. */
function addToSelects(region: Region, { added, dialect }: Swap): Edit[] {
  return listSelects(region).flatMap((items) => {
    // A star, or a macro that stands for a list, brings the new columns along.
    const isWhole = items.some((item) => item.at(-1)?.type === 'STAR' || /^_+$/.test(item.at(-1)?.text ?? ''));
    const last = items.at(-1);
    if (!last || isWhole) return [];
    const { start, end } = measureTokens(last);
    const margin = /\r?\n[ \t]*(, *)?$/.exec(region.text.slice(Math.max(0, start - 200), start));
    const gap = margin?.[1] ? margin[0] : `,${margin?.[0] ?? ' '}`;
    const names = added.map(({ name }) => spellName(name, region.text.slice(last.at(-1)?.start, end), dialect));
    if (names.includes(undefined)) throw open('a field is a reserved word of SQL: give the repository its "dialect"');
    return { start: end, end, text: names.map((name) => gap + name).join('') };
  });
}

function addLike(region: Region, { added }: Swap, like: string): Edit[] | string {
  const { path, text } = region;
  const lines = findUses(region, [like]).flatMap(({ start, end }) =>
    findName(text.slice(start, end), like).map((found) => text.slice(0, start + found.start).split('\n').length),
  );
  const sites = [...new Set(lines)].map((line): Site => ({ repo: '', path, line, rank: 'edit', reason: '' }));
  const brief = { adding: 'field' as const, entity: [], precedent: like, aliases: [], additions: added };
  const file = draftFile(brief, path, Buffer.from(text), sites);
  const left = file?.units.find(({ outcome }) => outcome === 'open');
  const edits = file ? listCopied(file).flatMap((unit) => unit.edits) : [];
  return left?.reason ?? (edits.length ? edits : `${like} cannot be copied here`);
}

async function addFields(region: Region, swap: Swap, models: string[]): Promise<Edit[]> {
  const { name, isInterface } = findLanguage(region.path);
  const inFlow =
    name === 'sql' || name === 'json' || isInterface ? await addInFlow(region, swap, models[0] ?? '') : undefined;
  if (name === 'sql') {
    const edits = [...(inFlow ?? []), ...addToSelects(region, swap)];
    if (!edits.length && !listSelects(region).length) throw open('its columns cannot be read');
    return edits;
  }
  let reason = '';
  for (const like of inFlow ? [] : models.slice(0, MOST_MODELS)) {
    const edits = addLike(region, swap, like);
    if (typeof edits !== 'string') return edits;
    reason ||= edits;
  }
  if (!inFlow) throw open(reason);
  return inFlow;
}

/** A key of a data file or a keyword of a call is no use of a field that is called the same. */
function findLeftOver(region: Region, names: string[]): string | undefined {
  const code = readCode(region).slice(0, region.end);
  const outline = parseOutline(region.path, region.text);
  const isProse = findLanguage(region.path).name === 'markdown';
  return names.find((name) =>
    findName(code, name).some(({ start, whole }) => {
      if (start < region.start || !whole) return false;
      const { token, unit } = outline?.at(start) ?? {};
      if (isProse) return code[start - 1] === '`' || code[start - 1] === '"';
      const isSentence =
        token?.kind === 'string' &&
        /^\W*[A-Z][a-z]*\s.*\s/s.test(token.text) &&
        !/\b(select|insert)\b/i.test(token.text);
      return !isSentence && !(unit?.part === 'key' && /^(name|type|description|title|version|id)$/i.test(name));
    }),
  );
}

/** A new message has no readers yet, so its numbers start afresh. */
function renumber(region: Region): Region {
  if (
    !findLanguage(region.path).isInterface ||
    readCode(region).slice(region.start, region.end).split('{').length !== 2
  )
    return region;
  const numbers = listFields(region).flatMap(({ start, end }, index) => {
    const found = /^\d+(?=\s*:)|(?<== *)\d+/.exec(region.text.slice(start, end));
    return found
      ? replacement({ start: start + found.index, end: start + found.index + found[0].length }, String(index + 1))
      : [];
  });
  const reserved = [...readCode(region).matchAll(/^[ \t]*reserved\b[^;]*;[ \t]*\r?\n/gm)]
    .map(({ 0: line, index }) => ({ start: index, end: index + line.length, text: '' }))
    .filter(isWithin(region));
  return editRegion(region, [...numbers, ...reserved]);
}

/** The precedent's tests and metrics are its own. So is a setting that names one of its fields, which is reported. */
function dropSettings(region: Region, dropped: string[]): { region: Region; unset: string[] } {
  const fields = new Set(listFields(region).map(({ start }) => start));
  const found: Entry[] = [];
  walkEntries(region, (entry) => {
    const isSetting =
      /_(field|key|column)$/.test(entry.name ?? '') && dropped.some((name) => sameName(name, entry.value?.name ?? ''));
    const isOwn = entry.key && !fields.has(entry.start) && (isSetting || OWN_SECTION.test(entry.name ?? ''));
    if (isOwn) found.push(entry);
    return !isOwn && !fields.has(entry.start);
  });
  return {
    region: removeFrom(region, found),
    unset: found.flatMap(({ name = '' }) => (OWN_SECTION.test(name) ? [] : name)),
  };
}

function removeFrom(region: Region, spans: Span[]): Region {
  const text = removeSpans(region, spans);
  // Where its last line has gone, the line break before that is no longer its own.
  const end = region.end + text.length - region.text.length;
  return { ...region, text, end: Math.max(region.start, end - Number(text[end - 1] === '\r')) };
}

/** Also gives the settings that were taken out. Throws `NotCopied` if any of the precedent's own fields would be left. */
export async function swapFields(original: Region, swap: Swap): Promise<{ region: Region; unset: string[] }> {
  const has = (names: string[], name: string) => names.some((other) => sameName(name, other));
  const wanted = swap.added.filter(({ name }) => !has(swap.kept, name));
  const settled = findLanguage(original.path).isData
    ? dropSettings(original, swap.dropped)
    : { region: original, unset: [] };
  let { region } = settled;
  const gone = [...new Set([...swap.dropped, ...listFields(region).map(({ name }) => name)])].filter(
    (name) => !has(swap.kept, name),
  );
  // A field that both have is written anew, from the request.
  const dropped = gone.map((name) => {
    if (
      !has(
        wanted.map((field) => field.name),
        name,
      )
    )
      return name;
    const edits = findUses(region, [name]).flatMap(({ start, end }) => {
      const all = findName(region.text.slice(start, end), name).filter(
        (found) => !/^["']?\s*:/.test(region.text.slice(start + found.end)) || !/^(name|type|description)$/.test(name),
      );
      return all.map((found) =>
        replacement({ start: start + found.start, end: start + found.end }, respell(`former_${name}`, found.text)),
      );
    });
    region = editRegion(region, edits);
    return `former_${name}`;
  });
  const models = [...dropped.toReversed(), ...swap.kept.toReversed()].filter((name) => findUses(region, [name]).length);
  if (wanted.length && models.length)
    region = editRegion(region, await addFields(region, { ...swap, added: wanted }, models));
  region = removeFrom(region, findUses(region, dropped));
  const left = findLeftOver(region, dropped);
  if (left) throw open(`it depends on ${left.replace(/^former_/, '')}`);
  if (models.length && !wanted.length && !swap.kept.length) throw open('the request names no fields');
  return { region: renumber(region), unset: settled.unset };
}
