/** A number to three digits, with its unit. */
export const amount = (number, unit = '') =>
  `${number.toLocaleString('en', { maximumSignificantDigits: 3 })} ${unit}`.trim();

export const percent = (share) => `${Math.round(share * 100)}%`;

export const judged = (target, holds) => `${target}: ${holds ? 'met' : '**missed**'}`;

const HEADS = {
  quality: ['with no model', 'requests', 'right', 'honest', 'wrong'],
  ratios: ['what', 'against', 'Fieldwork', 'baseline', 'ratio', 'target'],
  run: ['a run', 'no model', 'with a model'],
  size: ['on a new worker', 'time', 'peak memory'],
  polling: ['500 open pull requests', 'one worker, one token', 'four workers, an app, restarts', 'target'],
};

export const row = (table, ...cells) => ({ table, cells });

export function ratio({ what, against, ours, theirs, unit, atMost }) {
  const times = ours / theirs;
  const target = judged(`≤ ${amount(atMost)}×`, times <= atMost);
  return row('ratios', what, against, amount(ours, unit), amount(theirs, unit), `${times.toFixed(2)}×`, target);
}

export const limit = ({ what, ours, unit, under }) =>
  row('ratios', what, '', amount(ours, unit), '', '', judged(`< ${amount(under, unit)}`, ours < under));

export const sizeRow = (what, { ms, peakMegabytes }) =>
  row('size', what, amount(ms / 1000, 's'), amount(peakMegabytes, 'MB'));

const lineOf = (cells) => `| ${cells.join(' | ')} |`;

export function markdownOf(rows) {
  const tables = Object.entries(HEADS).flatMap(([name, head]) => {
    const body = rows.filter(({ table }) => table === name).map(({ cells }) => cells);
    return body.length ? [head, head.map(() => '---'), ...body].map(lineOf).join('\n') : [];
  });
  return tables.join('\n\n');
}

/** Puts each row in the place of the page's line that has the same first cell. */
export function refreshed(page, rows) {
  const lines = page.split('\n');
  for (const { cells } of rows) {
    const at = lines.findIndex((line) => line.startsWith(`| ${cells[0]} |`));
    if (at < 0) throw new Error(`The page has no row "${cells[0]}". Paste it in once.`);
    lines[at] = lineOf(cells);
  }
  return lines.join('\n');
}
