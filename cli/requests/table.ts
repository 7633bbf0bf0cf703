import { BadInput } from '../../contracts/bad-input.js';
import { parseRequest, type Request } from '../../contracts/request.js';
import type { Input, Template } from '../../contracts/template.js';
import { findTemplate } from './inputs/template-name.js';
import { FIELD_KEYS, holdsFields, parseFlags, requireTypedValue } from './inputs/values.js';
import { type Row, readRows } from './rows.js';

/** The rows of one request. */
interface Group {
  template: Template;
  rows: Row[];
}

/** Reads a CSV file with one field a row. Rows that are about the same thing make one request. */
export function readTable(text: string, file: string, templates: Template[]): { requests: Request[]; notes: string[] } {
  const keys = new Set(['template', ...templates.flatMap(({ inputs }) => Object.keys(inputs)), ...FIELD_KEYS]);
  const groups = new Map<string, Group>();
  const { rows, notes } = readRows(text, file, [...keys]);
  for (const row of rows) {
    const template = findTemplate(row.cells.template, templates, `${file}:${row.line}`);
    const cells = renameToTemplateKeys(row.cells, template);
    const about = Object.entries(template.inputs).map(([key, input]) => (growsByRow(input) ? '' : cells[key]));
    const id = JSON.stringify([template.name, about]);
    const group = groups.get(id) ?? { template, rows: [] };
    group.rows.push({ ...row, cells });
    groups.set(id, group);
  }
  return { requests: [...groups.values()].map((group) => buildRequest(group, file)), notes };
}

const growsByRow = (input: Input) => holdsFields(input) || input.kind === 'names' || input.kind === 'mapping';

/** One column can name the field on every row, whichever of these words each row's template has for it. */
function renameToTemplateKeys(cells: Row['cells'], { inputs }: Template): Row['cells'] {
  const words = ['name', 'field', 'fields', 'columns'];
  const wanted = Object.values(inputs).some(holdsFields) ? 'name' : words.find((word) => word in inputs);
  const given = words.find((word) => word in cells && (!(word in inputs) || holdsFields(inputs[word])));
  if (!wanted || !given || wanted in cells) return cells;
  return Object.fromEntries(Object.entries(cells).map(([key, cell]) => [key === given ? wanted : key, cell]));
}

function buildRequest({ template, rows }: Group, file: string): Request {
  const { name, inputs } = template;
  const [fieldsKey] = Object.entries(inputs).find(([, input]) => holdsFields(input)) ?? [];
  const isFieldKey = (key: string) => fieldsKey !== undefined && FIELD_KEYS.includes(key) && !(key in inputs);
  const request: Record<string, unknown> = { template: name };
  const fieldRows: Row[] = [];
  for (const { line, cells } of rows) {
    const entries = Object.entries(cells).filter(([key]) => key !== 'template');
    const ofField = entries.filter(([key]) => isFieldKey(key));
    if (ofField.length) fieldRows.push({ line, cells: Object.fromEntries(ofField) });
    for (const [key, cell] of entries.filter(([key]) => !isFieldKey(key))) {
      const where = `${file}:${line}: ${key}`;
      const input = inputs[key];
      if (!input || holdsFields(input)) throw new BadInput(`${where}: ${name} has no use for it. Empty the cell.`);
      request[key] = mergeCell(request[key], cell, input, where);
    }
  }
  if (fieldsKey && fieldRows.length) request[fieldsKey] = fieldRows.map((row) => readField(row, file));
  return parseRequest(inputs, request, ([key, index]) => {
    const row = key === fieldsKey ? fieldRows[Number(index)] : rows.find(({ cells }) => String(key) in cells);
    return `${file}:${(row ?? rows[0])?.line}`;
  });
}

const splitItems = (cell: string) =>
  cell
    .split(/[,;|\n]/)
    .map((item) => item.trim())
    .filter(Boolean);

/** An input's value once a further row's cell is counted in. */
function mergeCell(before: unknown, cell: string, input: Input, where: string): unknown {
  if (input.kind === 'entity') return splitItems(cell);
  if (input.kind === 'mapping') return mergePairs((before ?? {}) as Record<string, string | null>, cell, where);
  if (input.kind !== 'names') return cell;
  // Required names are what the rows list. Optional ones, like `until`, hold for all the rows of the request.
  if (before && input.optional && String(before) !== String(splitItems(cell))) {
    throw new BadInput(`${where}: an earlier row of this request has "${before}". Make the two agree.`);
  }
  return [...new Set([...((before ?? []) as string[]), ...splitItems(cell)])];
}

function mergePairs(before: Record<string, string | null>, cell: string, where: string) {
  const mapping = new Map(Object.entries(before));
  for (const item of splitItems(cell)) {
    const [, old, written] = /^(.+?)(?:->|=>|→|[:=])(.*)$/.exec(item)?.map((part) => part.trim()) ?? [];
    if (!old) throw new BadInput(`${where}: ${JSON.stringify(item)} is not a pair. Write "old: new".`);
    if (mapping.has(old)) throw new BadInput(`${where}: "${old}" is mapped twice. Remove one.`);
    mapping.set(old, !written || /^null$/i.test(written) ? null : written);
  }
  return Object.fromEntries(mapping);
}

function readField({ line, cells }: Row, file: string): Record<string, unknown> {
  const field = parseFlags(cells);
  for (const key of ['default', 'sample']) {
    const cell = cells[key];
    if (cell !== undefined) field[key] = requireTypedValue(cell, cells.type, `${file}:${line}: ${key}`);
  }
  return field;
}
