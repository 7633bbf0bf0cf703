/** What every extractor must have. Its `sample.ts` has a `parcels` with `ship_code`, and marks where `gift_note` goes. */
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { EXTRACTORS } from '../../../../activities/flow/extractors/index.js';
import { expectDraft, type Files, flowOf, unmark } from '../../../support/flow.js';
import { using } from './extracting.js';

const SOURCE = 'activities/flow/extractors';

it('lists every extractor that has a file or a folder, under that name', () => {
  const present = readdirSync(SOURCE).map((entry) => entry.replace(/\.ts$/, ''));
  expect([...EXTRACTORS.map(({ name }) => name), 'index'].sort()).toEqual(present.sort());
});

describe.each(EXTRACTORS)('the extractor $name', (extractor) => {
  const { name } = extractor;
  const loadSample = async (): Promise<Files> => (await import(`./${name}/sample.ts`)).sample;
  const { extract } = using(extractor, '');

  it('has a row under "What it reads" in docs/flow.md', () => {
    expect(readFileSync('docs/flow.md', 'utf8')).toContain(`\n| \`${name}\` |`);
  });

  it('answers for the files of its sample, and places each column where its name is', async () => {
    const { before } = unmark(await loadSample());
    const { paths, definitions, lists, unknowns, textAt } = await extract(before);
    expect({ paths: paths.sort(), unknowns }).toEqual({ paths: Object.keys(before).sort(), unknowns: [] });
    expect(definitions).not.toEqual([]);
    for (const column of lists.flatMap(({ columns }) => columns))
      expect(textAt({ ...column.place, end: column.place.start + column.name.length })).toBe(column.name);
  });

  it.each(['\n', '\r\n'])(
    'carries a new field through its sample with a passed verdict, where lines end in %j',
    async (end) => {
      const files = Object.entries(await loadSample()).map(([path, text]) => [path, text.replaceAll('\n', end)]);
      await expectDraft(Object.fromEntries(files));
    },
  );

  it('bears a file that is cut short anywhere', async () => {
    const { before } = unmark(await loadSample());
    for (const [path, text] of Object.entries(before)) {
      for (let end = 0; end < text.length; end += 7) {
        const flow = await flowOf({ ...before, [path]: text.slice(0, end) });
        expect(() => flow.relations.map((relation) => flow.resolve(relation))).not.toThrow();
      }
    }
  });
});
