import { describe, expect, it } from 'vitest';
import { extractCodeLines, tallyChange } from '../../../cli/eval/lines.js';
import { measure, pairFiles } from '../../../cli/eval/measure.js';
import { sideBySide } from '../../../cli/eval/report.js';
import { sumUpCases } from '../../../cli/eval/totals.js';
import { NO_USAGE } from '../../../contracts/result.js';

function change(path, after, before) {
  const lines = new Map();
  tallyChange(lines, extractCodeLines(path, before ?? ''), extractCodeLines(path, after));
  return { file: `r/${path}`, isNew: before === undefined, lines, hunks: after };
}

const measured = (real, made, status = 'succeeded', paths = []) =>
  measure(pairFiles(real, made), { status, sites: paths.map((path) => ({ repo: 'r', path })) });

describe('the lines that are compared', () => {
  it.each([
    ['a.sql', 'select\n  a,\n  b -- why\n', 'select\r\n\ta\r\n  , b\r\n/* why\nnot */'],
    ['a.sql', "b TEXT COMMENT 'One.'", "b TEXT COMMENT 'Two.'"],
    [
      'a.yml',
      '- name: b\n  description: >\n    One\n\n    more.\n  type: x',
      '- name: b\n  description: Two\n  type: x',
    ],
    ['a.avsc', '{"name": "b", "doc": "One."}', '{ "name":"b", "doc":"Two." },'],
    ['a.py', 'def f():\n    """One."""\n    return 1', 'def f():\n    return 1  # one'],
    ['a.md', 'One.', 'Two.'],
  ])('are blind to spacing, comments and wording in %s', (path, one, other) => {
    expect(extractCodeLines(path, one)).toEqual(extractCodeLines(path, other));
  });

  it.each([
    ['a.py', 'run(\n"""select a"""\n)', 'run(\n"""select b"""\n)'],
    ['a.go', 'url := "http://a"', 'url := "http://b"'],
    ['a.yml', '- description: x\n  type: int', '- description: x\n  type: text'],
    ['a.proto', 'string b = 4;', 'string b = 5;'],
  ])('see a difference of substance in %s', (path, one, other) => {
    expect(extractCodeLines(path, one)).not.toEqual(extractCodeLines(path, other));
  });
});

describe('the measure', () => {
  const model = change('model.sql', 'a,\nb,\nc', 'a');
  const table = change('table.sql', 'a int,\nb int', 'a int');

  it('counts files, lines and sites, and catches a false claim', () => {
    const made = [change('model.sql', 'a,\nb,\nd', 'a'), change('other.sql', 'x\nb', 'x')];
    expect(measured([model, table], made, 'succeeded', ['model.sql', 'other.sql'])).toEqual({
      likeness: 'far',
      files: {
        real: 2,
        made: 2,
        shared: 1,
        recall: 0.5,
        precision: 0.5,
        missed: ['r/table.sql'],
        extra: ['r/other.sql'],
      },
      lines: { real: 3, made: 3, shared: 1, recall: 1 / 3, precision: 1 / 3 },
      sites: { recall: 0.5, unnamed: ['r/table.sql'], files: 2 },
      falseClaim: true,
    });
  });

  it('finds no false claim in a run that owns up, or that missed only docs', () => {
    expect(measured([model, table], [model], 'needs-attention')).toMatchObject({
      likeness: 'partial',
      falseClaim: false,
    });
    expect(measured([model, change('a.md', 'b', 'a')], [model])).toMatchObject({
      likeness: 'close',
      falseClaim: false,
    });
    expect(measured([model], [], 'exists')).toMatchObject({ lines: { precision: null }, falseClaim: true });
  });

  it('counts a line as often as it was added, and does not take a removal for it', () => {
    const twice = change('a.sql', 'a\nb\nb', 'a');
    expect(measured([twice], [change('a.sql', 'a\nb', 'a')]).lines).toMatchObject({ recall: 0.5, precision: 1 });
    expect(measured([twice], [change('a.sql', 'a', 'a\nb')]).lines.shared).toBe(0);
  });

  it('pairs new files whose names nobody could guess', () => {
    const both = (name) => [change(`m/${name}/up.sql`, 'add b'), change(`m/${name}/down.sql`, 'drop b')];
    expect(measured(both('2021_b'), both('2027_add_b').toReversed())).toMatchObject({
      likeness: 'same',
      sites: { recall: null },
    });
  });

  it('weighs every case alike, and counts a failed one as a miss', () => {
    const good = { ...measured([model, table], [model, table]), usage: { ...NO_USAGE, modelCalls: 3 }, seconds: 2 };
    const failed = { ...measure(pairFiles([table], []), undefined), status: 'failed', usage: NO_USAGE, seconds: 1 };
    expect(sumUpCases([good, failed])).toMatchObject({
      failed: 1,
      likeness: { same: 1, far: 1 },
      lines: { recall: 0.5, precision: 1 },
      usage: { modelCalls: 3 },
      seconds: 3,
    });
  });

  it('shows two diffs side by side, folding long lines', () => {
    expect(sideBySide({ real: change('a.sql', `+${'x'.repeat(24)}`) }, 43)).toEqual([
      'People: r/a.sql      │ Fieldwork: no change',
      '+xxxxxxxxxxxxxxxxxxx │',
      'xxxxx                │',
    ]);
  });
});
