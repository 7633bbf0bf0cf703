/** An impact as data, as a tree for a terminal, and as a graph for Markdown. */
import pluralize from 'pluralize';
import { fileKey, type Impact } from '../../contracts/site.js';
import { pushTo } from '../flow/graph/catalog.js';
import type { Flow } from '../flow/graph/flow.js';
import { formatColumn } from '../flow/graph/nodes.js';
import type { Use } from '../flow/questions/impact.js';

export const toImpact = (flow: Flow, uses: Use[]): Impact[] =>
  uses.map(({ relation, column, edge, place, breaks, from, cause }) => ({
    repo: place.repo,
    path: place.path,
    line: flow.findLine(place),
    relation: relation.name,
    column,
    edge,
    breaks,
    from: from && formatColumn(from),
    cause,
  }));

export const VERBS: Record<Impact['edge'], string> = {
  copies: 'copied',
  computes: 'computed',
  logic: 'used in logic',
  describes: 'described',
  tests: 'tested',
  unknown: 'unknown',
};

/** Deeper levels of the tree are indented no further. */
const DEEPEST = 12;
/** Past this many edges nobody can read a graph, and Mermaid draws no more than 500. */
const MOST_EDGES = 120;

const plain = (text: string) => text.replace(/[\p{Cc}`]+/gu, ' ');
const labelNode = ({ relation, column }: Impact) => `${relation}.${column}`;
const isMade = (each: Impact) => (each.edge === 'copies' || each.edge === 'computes') && labelNode(each) !== each.from;
const formatPlace = (each: Impact) => `${fileKey(each)}:${each.line}`;

function drawTree(roots: string[], impact: Impact[]): string[] {
  const children = new Map<string, Impact[]>();
  for (const each of impact) pushTo(children, each.from ?? roots[0] ?? '', each);
  const weight = (each: Impact) => 2 * Number(each.breaks) + Number(each.edge !== 'describes' && each.edge !== 'tests');
  const lines: string[] = [];
  const take = (node: string, indent: string) => {
    const own = (children.get(node) ?? []).sort((a, b) => weight(b) - weight(a));
    children.delete(node);
    return own.map((each, index) => ({ each, indent, isLast: index === own.length - 1 })).reverse();
  };
  for (const root of new Set([...roots, ...children.keys()])) {
    if (!roots.includes(root) && !children.has(root)) continue;
    lines.push(root);
    for (let stack = take(root, ''), top = stack.pop(); top; top = stack.pop()) {
      const { each, indent, isLast } = top;
      const remark = [VERBS[each.edge], each.breaks && 'BREAKS', each.cause].filter(Boolean).join(', ');
      lines.push(
        `${indent}${isLast ? '└─' : '├─'} ${isMade(each) ? labelNode(each) : each.relation}  (${remark})  ${formatPlace(each)}`,
      );
      stack.push(...take(labelNode(each), indent.length >= 3 * DEEPEST ? indent : indent + (isLast ? '   ' : '│  ')));
    }
  }
  return lines.map(plain);
}

export function drawGraph(roots: string[], impact: Impact[], mostEdges = MOST_EDGES): string[] {
  const ids = new Map<string, string>();
  const lines = ['flowchart LR'];
  const assignId = (label: string) => {
    if (!ids.has(label))
      lines.push(`  n${ids.size}["${label.replace(/[^\p{L}\d_. ]/gu, (mark) => `#${mark.codePointAt(0)};`)}"]`);
    ids.set(label, ids.get(label) ?? `n${ids.size}`);
    return ids.get(label) as string;
  };
  for (const root of roots) assignId(root);
  const drawn = impact.filter(({ edge }) => edge !== 'describes' && edge !== 'tests');
  const broken = new Set<string>();
  const edges = new Set<string>();
  for (const each of drawn.slice(0, mostEdges)) {
    const [from, to] = [
      assignId(each.from ?? roots[0] ?? ''),
      assignId(isMade(each) ? labelNode(each) : each.relation),
    ];
    edges.add(`  ${from} ${isMade(each) ? '-->' : '-.->'}|${VERBS[each.edge]}| ${to}`);
    if (each.breaks) broken.add(to);
  }
  const more = drawn.length > mostEdges ? [`  more["and ${drawn.length - mostEdges} more edges"]`] : [];
  const red = broken.size
    ? ['  classDef breaks stroke:#d1242f,stroke-width:2px', `  class ${[...broken].join(',')} breaks`]
    : [];
  return [...lines, ...edges, ...more, ...red];
}

export function summariseImpact(impact: Impact[]): string {
  const count = (entries: Impact[]) => new Set(entries.map(({ relation }) => relation)).size;
  const readers = impact.filter(({ edge }) => edge !== 'describes' && edge !== 'tests');
  const [breaking, unknown] = [
    count(readers.filter(({ breaks }) => breaks)),
    count(readers.filter(({ edge }) => edge === 'unknown')),
  ];
  const reach = readers.length
    ? `It reaches ${pluralize('reader', count(readers), true)}, of which ${breaking} would break without it${unknown ? ` and ${unknown} could not be seen in full` : ''}.`
    : 'Nothing that the flow can see reads it.';
  // The tree has a line for each use, and a reader may have several.
  const uses = impact.filter(({ breaks }) => breaks).length;
  const listed = uses - readers.filter(({ breaks }) => breaks).length;
  if (uses === breaking) return reach;
  return `${reach} In all, ${pluralize('use', uses, true)} would break${listed ? `, including ${listed} in tests or declarations` : ''}.`;
}

export function writeImpactReport(roots: string[], impact: Impact[]): string {
  const fenced = (kind: string, lines: string[]) => `\`\`\`${kind}\n${lines.join('\n')}\n\`\`\``;
  return [
    summariseImpact(impact),
    fenced('text', drawTree(roots, impact)),
    fenced('mermaid', drawGraph(roots, impact)),
  ].join('\n\n');
}
