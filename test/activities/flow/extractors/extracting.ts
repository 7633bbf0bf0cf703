import { createHash } from 'node:crypto';
import { expect } from 'vitest';
import { applyEdits } from '../../../../activities/flow/source/place.js';

export const NOTE = { name: 'gift_note', type: 'string', description: 'A note.', nullable: true };

/** What a test asks of one extractor. A file that is `null` is past the size limit. */
export function using(extractor, defaultPath) {
  const filesOf = (given) => (typeof given === 'string' ? { [defaultPath]: given } : given);

  async function extract(given, taken = []) {
    const files = filesOf(given);
    const read = async (paths) =>
      paths
        .filter((path) => typeof files[path] === 'string')
        .map((path) => ({
          repo: 'r',
          path,
          text: files[path],
          id: createHash('sha1').update(files[path]).digest('hex'),
        }));
    const found = await extractor.extract({ name: 'r', paths: Object.keys(files), read }, new Set(taken));
    const names = new Map(found.definitions.map(({ id, name }) => [id, name]));
    expect(names.size).toBe(found.definitions.length);
    const describe = ({ name, type, record }) =>
      [name, type, record && `→${names.get(record)}`].filter(Boolean).join(' ');
    const declared = found.lists.filter(({ role }) => role === 'declares');
    return {
      ...found,
      records: Object.fromEntries(
        declared.map(({ relation, columns }) => [names.get(relation), columns.map(describe)]),
      ),
      textAt: ({ path, start, end }) => files[path].slice(start, end),
    };
  }

  /** Adds to every list that has the precedent. */
  async function add(given, columns = [{}], like = 'ship_code') {
    const files = filesOf(given);
    const { lists, unknowns } = await extract(files);
    expect(unknowns).toEqual([]);
    const wanted = columns.map((column) => ({ ...NOTE, ...column }));
    const additions = lists
      .filter((list) => list.add && list.columns.some(({ name }) => name === like))
      .map((list) => list.add(wanted, like));
    const edits = additions.flatMap((addition) => addition.edits ?? []);
    const edited = ([path, text]) => [
      path,
      applyEdits(
        text,
        edits.filter((edit) => edit.path === path),
      ),
    ];
    const texts = Object.fromEntries(Object.entries(files).map(edited));
    return { texts, text: Object.values(texts)[0], ...Object.assign({}, ...additions) };
  }

  /** What is to be added stands between « and ». It must hold with CRLF too, and a second time must add nothing. */
  async function expectAdded(marked, column = {}, like = undefined, path = defaultPath) {
    for (const saved of [marked, marked.replaceAll('\n', '\r\n')]) {
      const { text, refusal } = await add({ [path]: saved.replace(/«[^»]*»/g, '') }, [column].flat(), like);
      expect(refusal).toBeUndefined();
      expect(text).toBe(saved.replace(/[«»]/g, ''));
      expect((await add({ [path]: text }, [column].flat(), like)).text).toBe(text);
    }
  }

  return { extract, add, expectAdded };
}
