import { chooseNumbers } from '../../../activities/neighbours/choose.js';
import { listClaims } from '../../../activities/neighbours/claims.js';
import { renumberFile } from '../../../activities/neighbours/renumber.js';
import { readDiff } from '../../../activities/syntax/diff.js';
import { changeOf } from '../compatibility/change.js';

/** The files of a change once it has given way to a neighbour who holds `numbers`, or else the same numbers as it has. */
export async function giveWay(before, edits, numbers?) {
  const change = await changeOf(before, edits);
  const claims = await listClaims(change, 'origin');
  const held = claims.flatMap((claim) =>
    (numbers ?? [claim.number]).map((number) => ({ ...claim, name: 'other', number })),
  );
  const wishes = claims.map((claim) => ({ claim, moves: 'by code' as const }));
  const moves = [...chooseNumbers(wishes, held, 'run')].filter(([claim, to]) => claim.number !== to);
  const files = { ...before };
  for (const edit of (await readDiff(change)).edits) {
    const { path, text } = renumberFile(edit, edits[edit.path], moves);
    files[path] = text;
  }
  return { files, moves: moves.map(([claim, to]) => [claim.number, to]) };
}
