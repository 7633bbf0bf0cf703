import { join } from 'node:path';
import { Readable } from 'node:stream';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { stringify } from 'yaml';
import { readRequests } from '../../../cli/requests/index.js';
import { BadInput } from '../../../contracts/bad-input.js';
import { LIMITS } from '../../../contracts/limits.js';
import { parseRequest } from '../../../contracts/request.js';
import { template } from '../../../contracts/template.js';
import { TEMPLATES } from '../../../workflows/templates/index.js';
import { scratch, writeFiles } from '../../support/repos.js';

const templates = TEMPLATES.map((source) => template.parse(source));
const folder = scratch();

function read(name, content) {
  writeFiles(folder, { [name]: content });
  return readRequests(join(folder, name), templates);
}

async function problemWith(name, content) {
  const error = await read(name, content).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(BadInput);
  return error.message.replaceAll(`${folder}/`, '');
}

const REQUEST = {
  template: 'field-onboarding',
  entity: ['orders'],
  like: 'discount_code',
  fields: [
    { name: 'coupon_code', type: 'string', nullable: true, default: '007' },
    { name: 'retries', type: 'int64', nullable: false, default: 0 },
  ],
};

const CSV = `template,entity,like,name,type,nullable,default
field-onboarding,orders,discount_code,coupon_code,string,true,007
field-onboarding,orders,discount_code,retries,int64,false,0
`;

describe('YAML and JSON', () => {
  it.each(templates)('reads the example of $name', async ({ name, inputs, example }) => {
    const written = { template: name, ...example };
    const { requests, batch } = await read('example.yaml', stringify(written));
    expect({ requests, batch }).toEqual({ requests: [parseRequest(inputs, written, name)], batch: false });
  });

  it.each([
    ['JSON with tabs', 'a.json', JSON.stringify(REQUEST, null, '\t')],
    ['a BOM and CRLF', 'a.yml', `\ufeff${stringify(REQUEST).replaceAll('\n', '\r\n')}`],
    ['yes and no', 'a.yaml', stringify(REQUEST).replace('true', 'Yes').replace('false', 'no')],
    ['a workflow type for the template', 'a.yaml', stringify({ ...REQUEST, template: 'fieldOnboarding' })],
    ['a key with nothing after it', 'a.yaml', `${stringify(REQUEST)}until:\n`],
    ['document marks', 'a.yaml', `---\n${stringify(REQUEST)}---\n`],
    ['no extension', 'request', stringify(REQUEST)],
  ])('reads %s', async (_, name, content) => {
    expect(await read(name, content)).toMatchObject({ requests: [REQUEST], batch: false });
  });

  it('keeps null where it is a value, and every digit of a long number', async () => {
    const { requests } = await read(
      'a.yaml',
      `- { template: pipeline-migration, mapping: { old: null } }
- { template: field-onboarding, fields: [{ name: id, default: null, sample: 9007199254740993 }] }`,
    );
    expect(requests).toMatchObject([
      { mapping: { old: null } },
      { fields: [{ default: null, sample: '9007199254740993' }] },
    ]);
  });

  it('reads a value by its type, not by its look', async () => {
    const fields = [
      '{ name: a, type: VARCHAR(8), default: 007, sample: 1.10 }',
      '{ name: b, type: double, sample: "1234.5" }',
      '{ name: c, type: Boolean, default: no }',
      '{ name: d, type: json, sample: text }',
    ];
    const { requests } = await read(
      'a.yaml',
      `- { template: field-onboarding, fields: [${fields}] }\n- { template: add-enum-value, value: 404 }`,
    );
    expect(requests).toMatchObject([
      { fields: [{ default: '007', sample: '1.10' }, { sample: 1234.5 }, { default: false }, { sample: 'text' }] },
      { value: '404' },
    ]);
  });

  it('takes a list, even of one, or several documents for a batch', async () => {
    expect(await read('a.json', JSON.stringify([REQUEST]))).toMatchObject({ requests: [REQUEST], batch: true });
    const documents = `${stringify(REQUEST)}---\n${stringify(REQUEST)}`;
    expect(await read('a.yaml', documents)).toMatchObject({ requests: [REQUEST, REQUEST], batch: true });
  });

  it.each([
    [
      'template: field-onbording',
      'a.yaml:1: template: there is no template "field-onbording". Did you mean "field-onboarding"?',
    ],
    ['entity: a\ntempalte: backfill', 'a.yaml:2: unknown key "tempalte". Did you mean "template"?'],
    ['entity: a', 'a.yaml:1: template: is missing.'],
    ['template: backfill\n---\ntemplate: backfill\nentty:', 'a.yaml:4: unknown key "entty". Did you mean "entity"?'],
    [
      '- template: field-onboarding\n  fields:\n    - name: a\n      type: strng',
      'a.yaml:4: fields[0].type: unknown type',
    ],
    ['template: backfill\nentity: a\nentity: b', 'a.yaml:3: "entity" is there twice.'],
    ['template: backfill\nentity: [a', 'a.yaml:2: '],
    ['template: backfill\nentity: &a [*a]', 'a.yaml:2: *a stands inside the value that it names.'],
    [
      'template: field-onboarding\nfields:\n  - name: a\n    type: date\n    sample: 04/03/2027',
      'a.yaml:5: sample: "04/03/2027" is not of the type date.',
    ],
    [
      'template: field-onboarding\nfields:\n  - name: a\n    nulable: no',
      'a.yaml:4: fields[0]: unknown key "nulable". Did you mean "nullable"?',
    ],
    ['```yaml\ntemplate: backfill\n```', 'Remove the lines of backticks.'],
    ['template:\u00a0backfill\nentity: a', 'Replace the no-break spaces'],
    ['// A note\n{\n"template": "backfill"}', 'Remove the comments'],
    ['- add a to b', 'a.yaml:1: is not a request.'],
    ['# nothing', 'a.yaml: holds no request.'],
    ['', 'a.yaml: is empty.'],
  ])('says what is wrong with %j', async (content, message) => {
    expect(await problemWith('a.yaml', content)).toContain(message);
  });
});

describe('CSV', () => {
  it.each([
    ['a clean file', CSV],
    ['a BOM and CRLF', `\ufeff${CSV.replaceAll('\n', '\r\n')}`],
    ['CR alone', CSV.replaceAll('\n', '\r')],
    ['semicolons', `sep=;\n${CSV.replaceAll(',', ';')}`],
    ['tabs', CSV.replaceAll(',', '\t')],
    ['quotes and spaces', CSV.replace(/[^,\n]+/g, ' "$&" ')],
    ['a title row', `"New fields, by name and type\n,,,\n${CSV}`],
    ['empty rows and columns', CSV.replaceAll('\n', ',,\n,,,,\n\n')],
    ['a header that is repeated', CSV.replace(/(.*\n)(.*\n)/, '$1$2$1')],
    ['headers in another case', CSV.replace(/.*/, 'Template,ENTITY,Like,Field Name,Data Type,Nullable?,Default')],
    ['"field" for the name', CSV.replace('name', 'field')],
    ['SQL types', CSV.replace('string', 'VARCHAR(255)').replace('int64', 'bigint')],
    ['yes and FALSE', CSV.replace('true', 'yes').replace('false', 'FALSE')],
    ['a template in words', CSV.replace('field-onboarding', 'Field Onboarding')],
  ])('reads %s', async (_, content) => {
    const { requests, batch } = await read('a.csv', content);
    expect({ requests, batch }).toEqual({ requests: [REQUEST], batch: false });
  });

  it('makes a batch of rows about different things, for any template', async () => {
    const { requests, batch } = await read(
      'a.csv',
      `template,entity,name,until,from,to,mapping
field-onboarding,orders,tip,"stg_a, stg_b",,,
document-columns,orders,total,,,,
field-onboarding,refunds,tip,,,,
field-onboarding,orders,tax,,,,
document-columns,orders,status,,,,
rename-field,orders,amt,,,amount,
pipeline-migration,,,,old,new,n -> count; legacy: null
`,
    );
    expect(batch).toBe(true);
    expect(requests).toMatchObject([
      { entity: ['orders'], fields: [{ name: 'tip' }, { name: 'tax' }], until: ['stg_a', 'stg_b'] },
      { columns: ['total', 'status'] },
      { entity: ['refunds'] },
      { field: 'amt', to: 'amount' },
      { from: 'old', to: 'new', mapping: { n: 'count', legacy: null } },
    ]);
  });

  it('reads accents that were saved apart from their letters', async () => {
    const { requests } = await read('a.csv', 'template,entity\ndrift-report,cafe\u0301');
    expect(requests[0].entity).toEqual(['caf\u00e9']);
  });

  it('keeps hostile text as it is', async () => {
    const description = '=SUM(A1), "quoted"\n;\n$(date) {{ x }} @team';
    const { requests } = await read(
      'a.csv',
      `template,name,description\nfield-onboarding,a,"${description.replaceAll('"', '""')}"\n`,
    );
    expect(requests[0].fields[0].description).toBe(description);
  });

  const withColumn = (header, cell = 'ask Ada') => CSV.replace(/.+/g, (line, at) => `${line},${at ? cell : header}`);

  it.each(['Remarks', 'Note', 'Notes', '#', 'No', 'Date', 'Owner', 'Assigned to', 'Bemerkung', '備考'])(
    'passes over a column headed %s, and says so',
    async (header) => {
      const { requests, notes } = await read('a.csv', `${withColumn(header)},,,,,,,a row with only a remark\n`);
      expect(requests).toMatchObject([REQUEST]);
      expect(notes).toEqual([expect.stringContaining(`a.csv:1: the column "${header}" was passed over`)]);
    },
  );

  it.each([
    ['Descripton', 'description'],
    ['Desc', 'description'],
    ['Is PII?', 'pii'],
    ['smaple', 'sample'],
    ['Sample values', 'sample'],
  ])('refuses a column headed %s, which is near a key', async (header, key) =>
    expect(await problemWith('a.csv', withColumn(header))).toContain(
      `unknown header "${header}". Did you mean "${key}"?`,
    ),
  );

  it.each([
    [
      'template,name,description,remarks\nfield-onboarding,a,Net, in cents,\n',
      'a.csv:2: the row has more cells than the header.',
    ],
    [CSV.replace('nullable', 'nulable'), 'a.csv:1: unknown header "nulable". Did you mean "nullable"?'],
    [CSV.replace('template', 'tempalte'), 'a.csv:1: unknown header "tempalte". Did you mean "template"?'],
    [CSV.replace('like', 'Name'), 'a.csv:1: the header "name" is there twice.'],
    ['entity,name\norders,tip', 'a.csv:1: there is no header "template".'],
    [CSV.replace(/.*\n/, ''), 'a.csv: has no header row.'],
    ['template,entity\n', 'a.csv:1: there is no row under the header.'],
    [`Title\n\n${CSV.replace('int64', 'int46')}`, 'a.csv:5: fields[1].type: unknown type "int46".'],
    [CSV.replace('false', 'maybe'), 'a.csv:3: fields[1].nullable: '],
    [CSV.replace('false,0', 'false,"1,000"'), 'a.csv:3: default: "1,000" is not of the type int64.'],
    [CSV.replace('int64,false,0', 'date,false,01/02/2027'), 'a.csv:3: default: "01/02/2027" is not of the type date.'],
    [CSV.replace('int64', 'decimal(10,2)'), 'a.csv:3: "0" stands under no header.'],
    [CSV.replace('retries', '"retries'), 'a quote is never closed'],
    [`${CSV},,,tip,,,`, 'a.csv:4: template: is missing.'],
    [`${CSV}remove-field,orders,,tip,string,,`, 'a.csv:4: type: remove-field has no use for it.'],
    ['template,name,until\nfield-onboarding,a,x\nfield-onboarding,b,y', 'a.csv:3: until: an earlier row'],
    [Buffer.from(`${CSV}é`, 'latin1'), 'a.csv: is not UTF-8 text.'],
  ])('says what is wrong with file %#', async (content, message) => {
    expect(await problemWith('a.csv', content)).toContain(message);
  });
});

describe('limits', () => {
  const rows = (count, row) =>
    `template,entity,name\n${Array.from({ length: count }, (_, index) => row(index)).join('\n')}`;

  it('takes a full batch', async () => {
    const { requests } = await read(
      'a.csv',
      rows(LIMITS.batchRows, (index) => `field-onboarding,t${index},a`),
    );
    expect(requests).toHaveLength(LIMITS.batchRows);
    expect(
      (await read('a.json', JSON.stringify(Array(LIMITS.batchRows).fill(REQUEST), null, 2))).requests,
    ).toHaveLength(LIMITS.batchRows);
  });

  it.each([
    ['rows', 'a.csv', rows(LIMITS.batchRows + 1, (index) => `backfill,t${index},a`), 'more than 1000 rows'],
    ['fields', 'a.csv', rows(LIMITS.fields + 1, (index) => `field-onboarding,t,f${index}`), 'more than 100 fields'],
    ['requests', 'a.yaml', '- template: backfill\n'.repeat(LIMITS.batchRows + 1), 'more than 1000 requests'],
    ['bytes', 'a.csv', 'x'.repeat(LIMITS.fileBytes + 1), 'larger than 2 MB'],
    ['brackets', 'a.json', '['.repeat(100_000), 'nested more than 12 deep'],
    ['dashes', 'a.yaml', `${'- '.repeat(100_000)}a`, 'nested more than 12 deep'],
    ['references', 'a.yaml', `a: &a 1\nb: [${'*a,'.repeat(60_000)}]`, 'more than 200 aliases'],
    ['aliases', 'a.yaml', `a: &a [1]\nb: &b [${'*a,'.repeat(50)}]\nc: [${'*b,'.repeat(50)}]`, 'Mend the aliases'],
  ])('refuses too many %s', async (_, name, content, message) => {
    expect(await problemWith(name, content)).toContain(message);
  });
});

describe('the argument', () => {
  afterEach(() => vi.restoreAllMocks());

  function piped(stream) {
    vi.spyOn(process, 'stdin', 'get').mockReturnValue(stream);
    return readRequests('-', templates);
  }

  it.each([
    ['JSON', JSON.stringify(REQUEST)],
    ['YAML', `# A note\n${stringify(REQUEST)}`],
    ['CSV', CSV],
    [
      'a sentence',
      'add coupon_code string default "007" and retries bigint not null default 0\nto orders like discount_code\n',
    ],
  ])('reads %s from standard input', async (_, text) => {
    expect(await piped(Readable.from([Buffer.from(text)]))).toMatchObject({
      requests: [REQUEST],
      batch: false,
      source: 'standard input',
    });
  });

  it('stops reading endless input', async () => {
    const endless = new Readable({ read: () => endless.push(Buffer.alloc(65_536, 'x')) });
    await expect(piped(endless)).rejects.toThrow('standard input: is larger than 2 MB');
  });

  it.each(['add-coupon.yaml', 'requests/add', './add tip to orders', 'add tip to orders.csv', 'backfill'])(
    'takes %s for a missing file',
    async (path) => {
      await expect(readRequests(path, templates)).rejects.toThrow(`${path}: there is no such file.`);
    },
  );

  it('names a folder as one', async () => {
    await expect(readRequests(folder, templates)).rejects.toThrow('directory');
  });
});
