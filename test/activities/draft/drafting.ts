import { expect } from 'vitest';
import { draft } from '../../../activities/draft/index.js';
import { findName } from '../../../activities/syntax/spellings.js';

/** The draft only reads its tree, so one in memory keeps hundreds of cases quick. */
function treeOf(files) {
  const bytes = new Map(Object.entries(files).map(([path, content]) => [path, Buffer.from(content)]));
  const lines = () =>
    [...bytes].flatMap(([path, content]) =>
      content
        .toString()
        .split('\n')
        .map((text, index) => ({ path, line: index + 1, text })),
    );
  return {
    repo: 'r',
    lines,
    paths: async () => [...bytes.keys()],
    readAll: async (paths) => new Map([...bytes].filter(([path]) => paths.includes(path))),
    grep: async (patterns) => lines().filter(({ text }) => patterns.some((pattern) => text.includes(pattern))),
  };
}

const roleOf = (path) => (/^(tests?|fixtures)\//.test(path) ? 'tests' : undefined);

export const GIFT = { name: 'gift_note', type: 'string', description: 'A note.', nullable: true, sample: 'Enjoy' };

/** Drafts `gift_note` like `ship_code`, with a site on every line that names the precedent. */
export async function drafted(
  files,
  { field = {}, fields = [{ ...GIFT, ...field }], like = 'ship_code', ...more } = {},
) {
  const tree = treeOf(files);
  const sites = tree
    .lines()
    .filter(({ path, text }) => findName(text, like).length && (more.only?.includes(path) ?? true))
    .map(({ path, line }) => ({
      repo: 'r',
      path,
      line,
      rank: 'edit',
      reason: 'names it',
      name: like,
      role: roleOf(path),
      ...more.site,
    }))
    .concat(more.sites ?? []);
  const adds = more.event ? [more.event] : fields.map(({ name }) => name);
  const search = {
    unit: more.event ? 'event' : 'field',
    entity: ['parcels'],
    follow: [like],
    adds,
    reach: 'route',
    until: [],
  };
  const result = await draft({ tree, sites, search, fields, everySite: more.everySite?.(sites) });
  const texts = Object.fromEntries(result.changes.map(({ path, content }) => [path, content.toString()]));
  const reasons = (wanted) => result.outcomes.filter(({ outcome }) => outcome === wanted).map(({ reason }) => reason);
  return { ...result, texts, open: reasons('open'), skipped: reasons('skipped') };
}

/** In `marked`, what the draft is to add stands between « and ». */
export async function expectDraft(path, marked, options) {
  const { texts, open } = await drafted({ [path]: marked.replace(/«[^»]*»/g, '') }, options);
  expect(open, open.join()).toEqual([]);
  expect(texts[path], JSON.stringify(texts[path])).toBe(marked.replace(/[«»]/g, ''));
}

/** The file is left as it is, and its gravest outcome is the one given. */
export async function expectLeft(outcome, path, text, reason, options) {
  const result = await drafted({ [path]: text }, options);
  expect(result.texts, JSON.stringify(result.texts)).toEqual({});
  expect(result[outcome].join('\n'), JSON.stringify(result.outcomes)).toMatch(reason);
  if (outcome === 'skipped') expect(result.open).toEqual([]);
}
