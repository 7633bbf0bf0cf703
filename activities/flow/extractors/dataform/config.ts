/** The columns that an action's config describes, tests and keys on. */

import { isSameName, spellNameLike } from '../../formats/spelling.js';
import { listSetting, locateText } from '../../formats/sql-text.js';
import type { Addition, ColumnList, NewColumn } from '../../graph/extractor.js';
import { Text } from '../../jinja/text.js';
import { Dict, type Value } from '../../jinja/values.js';
import { insertAfter } from '../../source/lists.js';
import type { Project } from './projects.js';
import type { Target } from './render.js';

export const readSetting = (from: Value, ...path: string[]) =>
  path.reduce<Value>((value, key) => (value instanceof Dict ? value.get(key) : undefined), from);

export const listTexts = (value: Value) => [value].flat().filter((each) => each instanceof Text);

/** Settings whose names or expressions are the table's own columns, with the warehouse's before them. */
const LAYOUTS = [
  'partitionBy',
  'clusterBy',
  'updatePartitionFilter',
  'bigquery.partitionBy',
  'bigquery.clusterBy',
  'bigquery.updatePartitionFilter',
  'snowflake.clusterBy',
  'redshift.distKey',
  'redshift.sortKeys',
];

/** The braces of a `config` block are counted with no regard for some escapes, so a string holds only plain ones. */
function spellString(text: string, quote: string): string {
  const escaped = JSON.stringify(text).slice(1, -1);
  return quote === "'" ? `'${escaped.replaceAll('\\"', '"').replaceAll("'", "\\'")}'` : `"${escaped}"`;
}

function describeColumns({ files }: Project, [key, value]: [Text, Value], columns: NewColumn[]): Addition {
  const { element, place } = key.parts[0]?.origin ?? {};
  if (readSetting(value, 'bigqueryPolicyTags'))
    return { refusal: `${key.value} has policy tags. Say in "columns" whether the new column has them too.` };
  const described = columns.filter(({ description }) => description);
  if (!described.length) return { edits: [] };
  const text = element && files.get(element.path)?.text;
  if (!element || !place || !text) return { refusal: 'The descriptions are computed, so one cannot be added to them.' };
  const quote = /['"]/.exec(text.slice(place.end + 1, element.end))?.[0] ?? '"';
  const entries = described.map(({ name, description = '' }) => {
    const own = spellNameLike(name, key.value);
    const isBare = place.start === element.start && /^[A-Za-z_]\w*$/.test(own);
    return `${isBare ? own : spellString(own, text.charAt(element.start))}: ${spellString(description.replace(/\s+/g, ' '), quote)}`;
  });
  return { edits: insertAfter(text, element, entries) };
}

function listDescriptions(project: Project, { id, config, place }: Target): ColumnList[] {
  const described = config.get('columns');
  const entries = (described instanceof Dict ? described.items() : []).filter(
    (entry): entry is [Text, Value] => entry[0] instanceof Text && !entry[0].gap,
  );
  const columns = entries.map(([key]) => ({ name: key.value, place: locateText(key) ?? place }));
  const add: ColumnList['add'] = (added, like) =>
    describeColumns(project, entries.find(([key]) => isSameName(key.value, like)) as [Text, Value], added);
  const list = { relation: id, role: 'describes', label: 'the columns of its config', columns, add } as const;
  return columns[0] ? [{ ...list, place: columns[0].place, describesAll: true }] : [];
}

export function listConfigColumns(project: Project, target: Target): ColumnList[] {
  const { id: relation, config, place } = target;
  const read = (label: string) => readSetting(config, ...label.split('.'));
  const list = (role: ColumnList['role'], label: string, isKey = false, value = read(label)) =>
    listSetting(listTexts(value), project.dialect, { relation, role, label, place, isKey });
  return [
    ...listDescriptions(project, target),
    ...list('logic', 'uniqueKey', true),
    ...LAYOUTS.flatMap((label) => list('logic', label)),
    ...list('tests', 'assertions.nonNull').map((each) => ({ ...each, rejectsNull: 'always' as const })),
    ...list('tests', 'assertions.uniqueKey', true),
    ...[read('assertions.uniqueKeys')].flat().flatMap((key) => list('tests', 'assertions.uniqueKeys', true, key)),
  ];
}
