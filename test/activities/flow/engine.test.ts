import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import type { Remark, Verdict } from '../../../activities/flow/verdict/index.js';
import { draftField, type Files, judgeField, listObjections } from '../../support/flow.js';
import { Dice } from './engine/dice.js';
import { Engine } from './engine/duckdb.js';
import { generateProject, type Project } from './engine/generate.js';
import { SPOILS, spoilBranch } from './engine/spoil.js';

/** For a longer search: `FLOW_SEED=7 FLOW_PROJECTS=1000`. */
const SEED = Number(process.env.FLOW_SEED ?? 1);
const PROJECTS = Number(process.env.FLOW_PROJECTS ?? 32);

/**
 * The verdict holds for any data and any warehouse, and the engine sees one of each. So the verdict may object to a
 * branch that the engine accepts, but only where the engine `isBlind`, and in these ways.
 */
const STRICTER: ((remark: Remark) => boolean)[] = [
  // A new key, join or filter happens to split or drop no row.
  ({ rule }) => rule === 'grain' || rule === 'rows',
  // An old column or an order is made another way and happens to come out the same, as `null || '!'` does.
  ({ rule }) => rule === 'changed',
  // DuckDB lets a list name fewer columns than its query gives, and two columns share a name. Others do not.
  ({ message }) => /more columns than its column list|two columns called/.test(message),
  // The value comes through a wrong arm or side, and no row that shows it is left at the end.
  ({ message }) => /does not come from the same rows/.test(message),
];

const mayBeStricter = ({ failures, judgements }: Verdict) =>
  [...failures, ...judgements].some((remark) => STRICTER.some((allows) => allows(remark)));

let engine: Engine;
beforeAll(async () => {
  engine = await Engine.start();
});
afterAll(() => engine.stop());

interface Outcome {
  kind: string;
  isRight: boolean;
  isStricter: boolean;
}

/** Fails where the verdict passes what the engine faults, or is stricter than it may be. */
async function compareJudges(project: Project, numbers: number[]): Promise<Outcome[]> {
  const asked = { entity: project.entity, dialect: 'duckdb' } as const;
  const { findFault, isBlind } = await engine.judgeAgainst(project);
  async function compare(kind: string, files: Files): Promise<Outcome> {
    const [fault, verdict] = [await findFault(files), await judgeField(project.files, files, asked)];
    const objections = listObjections(verdict);
    const story = `${kind}: ${fault ?? objections.join(' ')}\n${Object.values(files).join('\n')}`;
    if (fault) expect(objections, story).not.toEqual([]);
    else if (!isBlind && !mayBeStricter(verdict)) expect(objections, story).toEqual([]);
    return { kind, isRight: !fault, isStricter: !fault && objections.length > 0 };
  }

  const draft = await draftField(project.files, asked);
  const outcomes = [await compare('draft', draft.files)];
  const isWhole = !draft.open.length;
  if (isWhole)
    expect(outcomes, Object.values(draft.files).join('\n')).toEqual([
      { kind: 'draft', isRight: true, isStricter: false },
    ]);
  // A draft that stopped is wrong already, and only the judgement that it stopped at can make it worse.
  for (const { kind, files } of spoilBranch(new Dice(numbers.toReversed()), project.files, draft.files))
    if (isWhole || kind === 'a changed grain') outcomes.push(await compare(kind, files));
  return outcomes;
}

it('the verdict agrees with DuckDB, on drafts and on branches that are spoilt', async () => {
  const outcomes: Outcome[] = [];
  const choices = fc.array(fc.noBias(fc.nat(9999)), { minLength: 300, maxLength: 300 });
  await fc.assert(
    fc.asyncProperty(choices, async (numbers) => {
      outcomes.push(...(await compareJudges(generateProject(numbers), numbers)));
    }),
    { seed: SEED, numRuns: PROJECTS, endOnFailure: true, includeErrorInReport: true },
  );

  const drafts = outcomes.filter(({ kind }) => kind === 'draft');
  const spoilt = outcomes.filter(({ kind }) => kind !== 'draft');
  const harmful = spoilt.filter(({ isRight }) => !isRight);
  expect(drafts.filter(({ isRight }) => isRight).length / drafts.length).toBeGreaterThan(0.7);
  expect(harmful.length / spoilt.length).toBeGreaterThan(0.75);
  expect(new Set(harmful.map(({ kind }) => kind))).toEqual(new Set(SPOILS));
  expect(outcomes.filter(({ isStricter }) => isStricter).length / outcomes.length).toBeLessThan(0.04);
});
