import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { lines, readProject } from './project.js';

const model = (...columns: string[]) =>
  lines('models:', '  - name: loans', '    columns:', ...columns.map((line) => line && `      ${line}`));
const read = (text: string) => readProject({ 'm.yml': text });

describe('the columns of a relation', () => {
  it('are placed at their names, for models, sources and snapshots', async () => {
    const { summary, lists, paths } = await read(
      lines(
        'models: [{name: loans, columns: [{name: "id", data_type: bigint}, {name: 2024}, {name: reader.city}]}]',
        'snapshots: [{name: past, columns: [{name: id}]}, {name: missing, columns: [{name: id}]}]',
        'sources: [{name: desk, tables: [{name: slips, columns: [{name: no}]}]}]',
      ),
    );
    expect(summary).toEqual([
      'desk.slips describes in the YAML columns: no',
      'past describes in the YAML columns: id',
      'loans describes in the YAML columns: id 2024 reader.city',
    ]);
    expect(lists[2]?.columns).toMatchObject([{ name: 'id', type: 'int64' }, { name: '2024' }, { name: 'reader' }]);
    expect(lists[2]?.mustBeWhole).toBeUndefined();
    expect(paths).toEqual(['m.yml']);
  });

  it('must be whole under a contract, wherever that is enforced', async () => {
    const inYaml = await read(`${model('- name: id')}    config: {contract: {enforced: yes}}\n`);
    const elsewhere = await readProject({ 'm.yml': model('- name: id') }, { hasContract: () => true });
    for (const { lists } of [inYaml, elsewhere])
      expect(lists).toMatchObject([{ label: 'the contract', mustBeWhole: true, mustExist: true }]);
  });

  it('are unknown in a file that does not parse, which is not claimed', async () => {
    const { unknowns, paths } = await read('models:\n  - name: [loans\n');
    expect(unknowns).toMatchObject([{ place: { path: 'm.yml' }, cause: expect.stringContaining('does not parse') }]);
    expect(paths).toEqual([]);
  });

  it('are read past a quoted string that goes on at the margin, as dbt reads them', async () => {
    const { summary } = await read(
      model('- name: id', '  description: "one\ntwo"', "  meta: {a: 'it''s\nlong'}", '- name: due'),
    );
    expect(summary).toEqual(['loans describes in the YAML columns: id due']);
  });

  it('are read through merge keys, even one that merges itself', async () => {
    const { summary } = await read(model('- &key {name: id, <<: *key}', '- <<: *key', '  name: due'));
    expect(summary).toEqual(['loans describes in the YAML columns: id due']);
  });

  it('are read for 10,000 models that alias one entry', async () => {
    const models = Array.from({ length: 10_000 }, (_, n) => `  - {name: m${n}, columns: [*key]}\n`);
    const { lists } = await read(`key: &key {name: id}\nmodels:\n${models.join('')}`);
    expect(lists).toHaveLength(10_000);
  }, 30_000);
});

describe('a new entry', () => {
  it("follows its precedent with the same type, and none of the precedent's own settings", async () => {
    const precedent = [
      '- name: branch',
      '  description: |',
      '    Where.',
      '  data_type: VARCHAR(20)',
      '  tests:',
      '    - not_null',
      '    # - unique',
      '',
    ];
    const { add } = await read(model(...precedent, '# The date', '- name: due'));
    expect(add('branch', { type: 'string', description: 'Its shelf.' })).toEqual({
      'm.yml': model(
        ...precedent,
        '- name: shelf',
        '  description: Its shelf.',
        '  data_type: VARCHAR(20)',
        '',
        '# The date',
        '- name: due',
      ),
    });
  });

  it.each([
    [
      'flow maps',
      model('- { name: id, data_type: text }'),
      model('- { name: id, data_type: text }', '- { name: shelf, data_type: bigint }'),
    ],
    [
      'a flow list',
      'models: [{name: a, columns: [{name: id}, {name: b}]}]',
      'models: [{name: a, columns: [{name: id}, {name: shelf}, {name: b}]}]',
    ],
    ['quotes and capitals', model("-   name: 'ID'"), model("-   name: 'ID'", "-   name: 'SHELF'")],
    [
      'an empty last value',
      model('- name: id', '  description:', '- name: b'),
      model('- name: id', '  description:', '- name: shelf', '- name: b'),
    ],
    ['nested fields', model('- name: id', '- name: id.part'), model('- name: id', '- name: id.part', '- name: shelf')],
    ['an aliased entry', `k: &k\n  name: id\n${model('- *k')}`, `k: &k\n  name: id\n${model('- *k', '- name: shelf')}`],
    [
      'CRLF with no last line break',
      'models:\r\n- name: a\r\n  columns:\r\n  - name: id # key',
      'models:\r\n- name: a\r\n  columns:\r\n  - name: id # key\r\n  - name: shelf',
    ],
  ])('keeps to %s', async (_, before, after) => {
    expect((await read(before)).add('id', { type: 'int64' })).toEqual({ 'm.yml': after });
  });

  it('keeps any description as text', async () => {
    for (const text of [model('- name: id'), model("- {name: id, description: 'a'}"), model('- {name: id}')]) {
      const { add } = await read(text);
      const unit = fc.constantFrom(...'a1 :#\'"\\\n\t,[]}&*!|>-é\u0085\u2028', 'no', 'null');
      fc.assert(
        fc.property(fc.string({ unit, minLength: 1 }), (description) => {
          const [edited = ''] = Object.values(add('id', { description }));
          expect(parse(edited, { version: '1.1' }).models[0].columns[1]).toEqual({ name: 'shelf', description });
        }),
        { seed: 7 },
      );
    }
  });

  it('opens no Jinja tag', async () => {
    expect((await read(model('- name: id'))).add('id', { description: '{{ x }} {% y' })).toEqual({
      'm.yml': model('- name: id', '- name: shelf', `  description: "{{ '{' }}{ x }} {{ '{' }}% y"`),
    });
  });

  it('is refused in a list that two relations share, from either side', async () => {
    const { add } = await read(
      lines('models:', '- {name: a, columns: &all [{name: id}]}', '- {name: b, columns: *all}'),
    );
    for (const id of ['a', 'b'])
      expect(add('id', {}, ({ relation }) => relation === id)).toEqual({ refusal: expect.stringContaining('anchor') });
  });

  it('is not written twice', async () => {
    expect((await read(model('- name: id', '- name: shelf'))).add('id')).toEqual({});
  });
});

describe('versions', () => {
  const versioned = (common: string, include: string, exclude: string) =>
    lines(
      'models:',
      '- name: loans',
      `  columns: [{name: id}, ${common}]`,
      '  versions:',
      '  - v: 1',
      `  - {v: 2, columns: [{include: [${include}]}]}`,
      `  - {v: 3, columns: [{include: all, exclude: [${exclude}]}, {name: due}]}`,
    );

  it('have the columns that they include, and their own', async () => {
    const { lists } = await read(versioned('{name: branch}', 'branch', 'branch'));
    expect(lists.map(({ relation, columns }) => [relation, ...columns.map(({ name }) => name)].join(' '))).toEqual([
      'loans.v1 id branch',
      'loans.v2 branch',
      'loans.v3 id due',
    ]);
  });

  it('include and exclude a new column as they do its precedent', async () => {
    const { add } = await read(versioned('{name: branch}', 'branch', 'branch'));
    expect(add('branch')).toEqual({
      'm.yml': versioned('{name: branch}, {name: shelf}', 'branch, shelf', 'branch, shelf'),
    });
  });
});

describe('docs blocks', () => {
  const block = (name: string, text: string) => `{% docs ${name} %}\n${text}\n{% enddocs %}\n`;
  const entry = (name: string, doc: string) => [`- name: ${name}`, `  description: '{{ doc("${doc}") }}'`];

  it('describe the columns that refer to them', async () => {
    const { summary, paths } = await readProject({
      'm.yml': model(...entry('id', 'loan_id')),
      'd.md': block('loan_id', 'Key.'),
      'README.md': 'Hello',
    });
    expect(summary).toContain('loans describes in the docs block loan_id: loan_id');
    expect(paths).toEqual(['m.yml', 'd.md']);
  });

  it("gain one named as the precedent's is", async () => {
    const { add } = await readProject({ 'm.yml': model(...entry('id', 'loan_id')), 'd.md': block('loan_id', 'Key.') });
    expect(add('id', { description: 'Row.' })).toEqual({
      'm.yml': model(...entry('id', 'loan_id'), ...entry('shelf', 'loan_shelf')),
      'd.md': `${block('loan_id', 'Key.')}\n${block('loan_shelf', 'Row.')}`,
    });
  });

  it('gain only one of a name, though the precedents have different blocks', async () => {
    const docs = block('a', 'A.') + block('b', 'B.');
    const { add } = await readProject({
      'm.yml': model(...entry('id', 'a')),
      'n.yml': model(...entry('id', 'b')),
      'd.md': docs,
    });
    expect(add('id', { description: 'Row.' })).toMatchObject({
      'd.md': `${block('a', 'A.')}\n${block('shelf', 'Row.')}${block('b', 'B.')}`,
    });
  });

  it('are used again where they exist', async () => {
    const { add } = await readProject({
      'm.yml': model(...entry('id', 'id')),
      'd.md': block('id', 'Key.') + block('shelf', 'Row.'),
    });
    expect(add('id')).toEqual({ 'm.yml': model(...entry('id', 'id'), ...entry('shelf', 'shelf')) });
  });
});
