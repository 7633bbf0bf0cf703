/** A comparison in words: for a terminal, for a run's report, and for a pull request. */
import pluralize from 'pluralize';
import type { ColumnChange, Comparison, Note, Spot } from '../../../contracts/comparison.js';
import { fileKey, type Impact } from '../../../contracts/site.js';
import { drawGraph, VERBS } from '../../columns/impact-report.js';
import { pushTo } from '../../flow/graph/catalog.js';
import { clip } from '../../text/clip.js';
import { code, text } from '../../text/markdown.js';
import { phrase } from '../../text/phrase.js';
import { MENTIONED } from './outside.js';

export interface Section {
  title: string;
  rows: { at?: Spot; message: string }[];
}

const count = (number: number, noun: string) => pluralize(noun, number, true);

export function summarise(
  {
    changes,
    breaks,
    unseen,
    warnings,
    halfWay,
  }: Pick<Comparison, 'changes' | 'breaks' | 'unseen' | 'warnings' | 'halfWay'>,
  filesOutside: number,
): string {
  const files = new Set(breaks.map(fileKey)).size;
  const isWhole = !unseen.length && !filesOutside && !warnings.some(({ rule }) => rule === MENTIONED);
  return phrase(
    ' ',
    breaks.length
      ? `The branch breaks ${count(breaks.length, 'place')} in ${count(files, 'file')}.`
      : `Nothing ${isWhole ? '' : 'that the flow can read '}breaks.`,
    unseen.length > 0 && `${count(unseen.length, 'place')} on the way could not be read, and may break.`,
    warnings.length > 0 && `See ${count(warnings.length, 'warning')}.`,
    halfWay.length > 0 && `A new column stops half way in ${count(halfWay.length, 'place')}.`,
    !changes.length && !breaks.length && !unseen.length && 'No column changes.',
    filesOutside > 0 && `${count(filesOutside, 'changed file')} ${filesOutside > 1 ? 'lie' : 'lies'} outside the flow.`,
  );
}

function describeChange({ change, relation, column, was, type, inherited }: ColumnChange): string {
  const name = phrase('.', relation, column);
  const sentences: Record<ColumnChange['change'], string> = {
    added: `${name} is added`,
    removed: `${name} is removed`,
    renamed: column ? `${relation}.${was} is renamed to ${column}` : `${relation} no longer builds the table ${was}`,
    retyped: `${name} is retyped from ${was} to ${type}`,
    computed: `${name} is computed in a new way`,
    rows: `${name} joins, filters or groups in a new way`,
  };
  return `${sentences[change]}${inherited ? ', by a change upstream' : ''}.`;
}

const MOST_SOURCES = 3;

/** A row for each relation in each file that no other section has. */
function describeTouched({ touched, changes, breaks, unseen }: Comparison): Section['rows'] {
  const told = new Set([...changes, ...breaks, ...unseen].map(fileKey));
  const groups = new Map<string, Impact[]>();
  for (const each of touched)
    if (each.edge === 'describes' || !told.has(fileKey(each)))
      pushTo(groups, `${fileKey(each)} ${each.relation}`, each);
  return [...groups.values()].map((uses) => {
    const [at] = uses as [Impact];
    const sources = [
      ...new Set(uses.map(({ from, column, edge, cause }) => `${from ?? column} (${cause ?? VERBS[edge]})`)),
    ];
    const more = sources.length > MOST_SOURCES ? ` and ${sources.length - MOST_SOURCES} more` : '';
    return { at, message: `${at.relation}: ${sources.slice(0, MOST_SOURCES).join(', ')}${more}` };
  });
}

const toRows = (notes: Note[]) => notes.map((at) => ({ at, message: at.message }));

/** `findings` are a model's, where one has read the branch too. */
export function listSections(comparison: Comparison, findings: Note[] = []): Section[] {
  const { changes, breaks, unseen, halfWay, warnings, limits } = comparison;
  return [
    { title: 'Breaks', rows: toRows(breaks) },
    { title: 'Could not be read', rows: toRows(unseen) },
    { title: "A model's review", rows: toRows(findings) },
    { title: 'Stops half way', rows: toRows(halfWay) },
    { title: 'Warnings', rows: toRows(warnings) },
    { title: 'Changes', rows: changes.map((at) => ({ at, message: describeChange(at) })) },
    { title: 'Also touched', rows: describeTouched(comparison) },
    { title: 'Not compared', rows: limits.map((message) => ({ message })) },
  ].filter(({ rows }) => rows.length);
}

const formatSpot = (at: Spot) => `${fileKey(at)}:${at.line}`;

export const formatRow = ({ at, message }: Section['rows'][number]) =>
  phrase('  ', at && formatSpot(at), message).replace(/[\p{Cc}`]+/gu, ' ');

/** Past this nobody can read a graph in a comment. */
const GRAPH = { edges: 40, characters: 12_000 };

function writeGraph({ touched }: Comparison): string {
  if (touched.every(({ edge }) => edge === 'describes' || edge === 'tests')) return '';
  for (let edges = GRAPH.edges; edges > 0; edges >>= 1) {
    const graph = drawGraph([], touched, edges).join('\n');
    if (graph.length <= GRAPH.characters) return `\`\`\`mermaid\n${graph}\n\`\`\``;
  }
  return '';
}

/** For a run's result, which has what breaks among its sites. A terminal shows it less its fences and graph. */
export function writeReport(comparison: Comparison): string {
  const sections = listSections({ ...comparison, warnings: [] }).filter(({ title }) => !/^(Breaks|Could)/.test(title));
  const lines = sections.flatMap(({ title, rows }) => [`${title}:`, ...rows.map((row) => `  ${formatRow(row)}`)]);
  return phrase('\n\n', lines.length > 0 && `\`\`\`text\n${lines.join('\n')}\n\`\`\``, writeGraph(comparison));
}

/** With the graph, eight such sections fit in GitHub's 65,536 characters. */
const SECTION = { rows: 30, characters: 6000, message: 400 };

function writeSection({ title, rows }: Section): string {
  const lines: string[] = [];
  for (const { at, message } of rows.slice(0, SECTION.rows)) {
    const line = `- ${phrase(' ', at && code(formatSpot(at)), text(clip(message, SECTION.message)))}`;
    if (lines.join('\n').length + line.length > SECTION.characters) break;
    lines.push(line);
  }
  if (lines.length < rows.length) lines.push(`- and ${rows.length - lines.length} more`);
  return `#### ${title} (${rows.length})\n\n${lines.join('\n')}`;
}

export function writeComment(comparison: Comparison, findings: Note[] = []): string {
  const commits = comparison.repos.map(
    ({ name, base, commit }) => `${code(name)} at ${commit.slice(0, 10)} with ${base.slice(0, 10)}`,
  );
  return phrase(
    '\n\n',
    '### What does this branch break?',
    `**${comparison.summary}**`,
    ...listSections(comparison, findings).map(writeSection),
    writeGraph(comparison),
    commits.length > 0 && `Fieldwork compared ${commits.join(', and ')}. It ran no query.`,
  );
}
