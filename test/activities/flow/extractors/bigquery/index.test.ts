import { expect, it } from 'vitest';
import { bigquerySchemas } from '../../../../../activities/flow/extractors/bigquery/index.js';
import type { NewColumn } from '../../../../../activities/flow/graph/extractor.js';
import { applyEdits } from '../../../../../activities/flow/source/place.js';

async function extract(files: Record<string, string>, taken: string[] = []) {
  const asked: string[] = [];
  const read = async (paths: string[]) => {
    asked.push(...paths);
    return paths.map((path) => ({ repo: 'lake', path, id: files[path] ?? '', text: files[path] ?? '' }));
  };
  const found = await bigquerySchemas.extract({ name: 'lake', paths: Object.keys(files), read }, new Set(taken));
  const add = (like: string, column: Partial<NewColumn>) => {
    const list = found.lists.find(({ columns }) => columns.some(({ name }) => name === like));
    const addition = list?.add?.([{ name: 'gust', nullable: true, ...column }], like);
    return addition && 'edits' in addition ? applyEdits(files[list?.place.path ?? ''] ?? '', addition.edits) : addition;
  };
  return { ...found, asked, add };
}

const WIND =
  '{"name": "wind", "type": "INTEGER", "mode": "REQUIRED", "description": "Knots.", "policyTags": {"names": ["a"]}}';
const SITE = '{"name": "site", "type": "RECORD", "fields": [{"name": "tags", "type": "STRING", "mode": "REPEATED"}]}';
const json = (...fields: string[]) => `[\n  ${fields.join(',\n  ')}\n]\n`;
const YAML =
  'fields:\n- mode: NULLABLE\n  name: wind\n  type: INT64\n  description: Knots.\n- name: day\n  type: DATE\n';

it('declares a table, with its records kept apart', async () => {
  const { definitions, lists } = await extract({ 'infra/readings_schema.json': json(WIND, SITE) });
  expect(definitions).toMatchObject([
    { kind: 'table', table: { name: 'readings' } },
    { kind: 'record', name: 'readings.site' },
  ]);
  expect(lists).toMatchObject([
    {
      role: 'declares',
      columns: [
        { name: 'wind', type: 'int64', place: { start: 14, end: 18 } },
        { name: 'site', record: definitions[1]?.id },
      ],
    },
    { relation: definitions[1]?.id, columns: [{ name: 'tags', type: 'list<string>' }] },
  ]);
});

it('only describes a table that a query gives, as does a copy of its schema', async () => {
  const { definitions, lists } = await extract({
    'sql/weather/readings/schema.yaml': YAML,
    'sql/weather/readings/query.sql': '',
    'checks/acme.weather.readings.schema.json': json(WIND),
  });
  expect(definitions.map(({ table }) => table)).toEqual([
    { schema: 'weather', name: 'readings' },
    { database: 'acme', schema: 'weather', name: 'readings' },
  ]);
  expect(lists.map(({ role }) => role)).toEqual(['describes', 'describes']);
});

it("appends to a declared table, without the precedent's description or policy", async () => {
  const { add } = await extract({ 'schemas/readings.json': json(WIND, SITE) });
  expect(add('wind', { type: 'double' })).toBe(
    json(WIND, SITE, '{"name": "gust", "type": "FLOAT", "mode": "NULLABLE"}'),
  );
  expect(add('tags', {})).toContain('"REPEATED"}, {"name": "gust", "type": "STRING", "mode": "REPEATED"}]');
  expect(add('site', {})).toEqual({ refusal: expect.stringContaining('is a record') });
});

it('follows the precedent where a query gives the order', async () => {
  const { add } = await extract({ 'a/b/schema.yaml': YAML, 'a/b/view.sql': '' });
  expect(add('wind', { type: 'list<double>', description: 'Peak: m/s' })).toBe(
    YAML.replace(
      '- name: day',
      '- mode: REPEATED\n  name: gust\n  type: FLOAT64\n  description: "Peak: m/s"\n- name: day',
    ),
  );
});

it('reads only likely files, and claims none of another shape', async () => {
  const others = {
    'schemas/form.json': '[{"name": "age", "type": "string"}]',
    'schemas/api.json': '[{"name": "list", "type": "METHOD"}]',
    'schemas/event.json': '{"type": "record", "fields": [{"name": "a", "type": "string"}]}',
    'models/schema.yml': 'models: []',
  };
  const { asked, paths, unknowns } = await extract(
    { ...others, 'package.json': '{}', 'schemas/taken.json': json(WIND) },
    ['schemas/taken.json'],
  );
  expect(asked).toEqual(Object.keys(others));
  expect([...paths, ...unknowns]).toEqual([]);
});

it('says what it could not read', async () => {
  const { unknowns, lists } = await extract({
    'a/schema.yaml': `${YAML}- !include more.yaml\n`,
    'b/schema.json': `[${WIND} ${WIND}]`,
  });
  expect(unknowns.map(({ cause }) => cause)).toEqual([
    'the schema has fields that are not written out here',
    'the JSON does not parse',
  ]);
  expect(lists.map(({ role }) => role)).toEqual(['describes']);
});
