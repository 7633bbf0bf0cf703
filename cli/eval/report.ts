import pluralize from 'pluralize';
import { countTokens, type Usage } from '../../contracts/result.js';
import { makeCostColumn } from '../terminal/money.js';
import { percent, plain, print, printJson, table } from '../terminal/print.js';
import type { Pair } from './measure.js';
import { type CaseResult, sumUpCases, type Totals } from './totals.js';

interface Evaluation {
  version: string;
  model: string | null;
  /** The workspace's commands ran. */
  checks: boolean;
  cases: CaseResult[];
}

const HEADINGS = ['CASE', 'STATUS', 'VERDICT', 'LIKENESS', 'FILES R/P', 'LINES R/P', 'SITES', 'CALLS', 'TOKENS'];
const FILES_SHOWN = 8;
const PIPED_WIDTH = 160;

function formatFigures({ files, lines, sites, usage, seconds }: CaseResult | Totals, total: Usage): string[] {
  const shares = [files, lines].map(({ recall, precision }) => `${percent(recall)} / ${percent(precision)}`);
  return [
    ...shares,
    percent(sites.recall),
    `${usage.modelCalls}`,
    `${countTokens(usage)}`,
    ...makeCostColumn(total).fill(usage),
    `${Math.round(seconds)}s`,
  ];
}

function formatNotes({ status, summary, falseClaim, evidence, files, sites }: CaseResult): string[] {
  const listed = (label: string, all: string[]) => {
    const more = all.length > FILES_SHOWN ? ` and ${all.length - FILES_SHOWN} more` : '';
    return all.length ? [`${label}: ${all.slice(0, FILES_SHOWN).join(', ')}${more}`] : [];
  };
  if (status === 'failed') return [summary];
  return [
    ...(falseClaim ? [`False claim: the run ended "${status}", and left part of the real change undone.`] : []),
    ...(status === 'succeeded' ? [] : [summary]),
    ...evidence.filter(({ outcome }) => outcome !== 'passed').map(({ outcome, text }) => `Verdict ${outcome}: ${text}`),
    ...listed('Missed', files.missed),
    ...listed('Extra', files.extra),
    ...listed('Named by no site', sites.unnamed),
  ];
}

/** A file's two diffs in two columns. A line that is too long for its column is folded. */
export function sideBySide({ real, made }: Pair, width: number): string[] {
  const columnWidth = Math.max(20, Math.floor((width - 3) / 2));
  const fold = (line: string) => line.match(new RegExp(`.{1,${columnWidth}}`, 'gu')) ?? [''];
  const formatColumn = (who: string, change: Pair['real']) =>
    plain(change ? `${who}: ${change.file}\n${change.hunks}` : `${who}: no change`)
      .trimEnd()
      .replaceAll('\t', '  ')
      .split('\n')
      .flatMap(fold);
  const [left, right] = [formatColumn('People', real), formatColumn('Fieldwork', made)];
  return Array.from({ length: Math.max(left.length, right.length) }, (_, row) =>
    `${(left[row] ?? '').padEnd(columnWidth)} │ ${right[row] ?? ''}`.trimEnd(),
  );
}

export function printEvaluation({ model, checks, cases }: Evaluation, withDiffs: boolean): void {
  for (const each of cases) {
    const notes = formatNotes(each).map((note) => `  ${note}`);
    const diffs = withDiffs ? each.pairs.map((pair) => sideBySide(pair, process.stdout.columns || PIPED_WIDTH)) : [];
    if (!notes.length && !diffs.length) continue;
    print(each.name, 'bold');
    print([...notes, ...diffs.flatMap((lines) => ['', ...lines]), ''].join('\n'));
  }
  const totals = sumUpCases(cases);
  const rows = cases.map((each) => [
    each.name,
    each.status,
    each.verdict,
    each.likeness,
    ...formatFigures(each, totals.usage),
  ]);
  print(
    table([
      [...HEADINGS, ...makeCostColumn(totals.usage).heading, 'TIME'],
      ...rows,
      ['all', '', '', '', ...formatFigures(totals, totals.usage)],
    ]).join('\n'),
  );
  const [likenesses, verdicts] = [totals.likeness, totals.verdicts].map((counts) =>
    Object.entries(counts)
      .map(([name, count]) => `${count} ${name}`)
      .join(', '),
  );
  print(`\nModel: ${model ?? 'none'}. Checks: ${checks ? 'run' : 'not run'}. R/P is recall / precision.`);
  print(
    `${pluralize('case', totals.cases, true)}: ${likenesses}. Verdicts: ${verdicts}. ` +
      `${pluralize('false claim', totals.falseClaims, true)} of success; ${totals.failed} failed to run.`,
  );
}

export function printEvaluationJson({ cases, ...settings }: Evaluation, withDiffs: boolean): void {
  const pickHunks = (change: Pair['real']) => (change ? { file: change.file, hunks: change.hunks } : null);
  const pickDiffs = (pairs: Pair[]) =>
    pairs.map(({ real, made }) => ({ real: pickHunks(real), made: pickHunks(made) }));
  printJson({
    ...settings,
    totals: sumUpCases(cases),
    cases: cases.map(({ pairs, ...each }) => ({ ...each, diffs: withDiffs ? pickDiffs(pairs) : undefined })),
  });
}
