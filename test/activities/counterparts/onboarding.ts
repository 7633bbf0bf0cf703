import { expect } from 'vitest';
import { draftParts, listParts } from '../../../activities/counterparts/index.js';
import { applyEdits } from '../../../activities/flow/source/place.js';
import { type Files, unmark } from '../../support/flow.js';
import { changeOf } from '../compatibility/change.js';

export const EVENT = {
  like: 'parcel_sent',
  name: 'parcel_lost',
  isTable: false,
  fields: [{ name: 'last_depot', type: 'string' }],
};

async function findParts(files: Files, { fields, ...asked }: typeof EVENT) {
  const { after } = await changeOf({}, files);
  return listParts([after], {
    ...asked,
    entity: ['parcels'],
    description: 'Something new.',
    listFields: () => fields.map((field) => ({ nullable: true, ...field })),
    getDialect: () => undefined,
    isGenerated: () => false,
  });
}

/** The draft makes just the marked edits, and leaves what `open` matches. With nothing left, every part is then there. */
export async function expectOnboarded(marked: Files, asked = EVENT, open: RegExp[] = []): Promise<void> {
  const { before, after } = unmark(marked);
  const drafted = [...(await draftParts(await findParts(before, asked), () => undefined)).values()];
  const edits = drafted.flatMap((each) => each.edits ?? []);
  const files = { ...before };
  for (const { path } of edits)
    files[path] = applyEdits(
      before[path] ?? '',
      edits.filter((edit) => edit.path === path),
    );
  expect({ files, open: drafted.flatMap(({ left, refusal }) => left ?? refusal ?? []) }).toEqual({
    files: after,
    open: open.map((reason) => expect.stringMatching(reason)),
  });
  if (open.length) return;
  const { parts } = await findParts(after, asked);
  expect(parts.filter(({ present }) => !present).map(({ path, line }) => `${path}:${line}`)).toEqual([]);
}
