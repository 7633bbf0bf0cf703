import { pascalCase } from 'change-case';

const SYLLABLES = [...'bdfgklmnprtvz'].flatMap((consonant) => [...'aeiou'].map((vowel) => consonant + vowel));
const KINDS = ['code', 'label', 'source', 'note', 'key'];
const COMMON = ['id', 'created_at', 'updated_at', 'status'];
const FIELDS = 20;

/** A made-up word. All have one length, so that none stands inside another. */
const wordOf = (number) =>
  [0, 1, 2].map((place) => SYLLABLES[Math.floor((number * 7919 + 11) / 65 ** place) % 65]).join('');

/** Each field but the common ones is shared with one entity in a hundred, as in a real warehouse. */
export function entityAt(index) {
  const own = Array.from({ length: FIELDS }, (_, at) => {
    const number = (at * 100 + ((index * 7 + at * 13) % 100)) * 3;
    return `${wordOf(100_000 + number)}_${KINDS[at % KINDS.length]}`;
  });
  return { name: wordOf(index), fields: [...COMMON, ...own], precedent: own[FIELDS / 2] };
}

export const requestFor = (index, field = 'campaign', more = {}) => ({
  template: 'field-onboarding',
  entity: entityAt(index).name,
  like: entityAt(index).precedent,
  fields: [{ name: field, type: 'string', description: 'The campaign that led here.', ...more }],
});

export const FILES_AN_ENTITY = 10;

/** The files of no entity, by repository. */
export const PROJECT_FILES = { warehouse: { 'dbt_project.yml': 'name: warehouse\nconfig-version: 2\n' } };

/** An entity's files by repository: eight that list its fields, and two that only use it. */
export function filesOf(index) {
  const { name, fields } = entityAt(index);
  const lines = (line, separator = '\n') => fields.map(line).join(separator);
  const select = (from) => `select\n${lines((field) => `    ${field}`, ',\n')}\nfrom ${from}\n`;
  const about = (field) => `The ${field.replaceAll('_', ' ')} as it was last seen.`;
  const area = name.slice(0, 2);
  return {
    schemas: {
      [`proto/${area}/${name}.proto`]: `syntax = "proto3";

message ${pascalCase(name)} {
${lines((field, at) => `  string ${field} = ${at + 1};`)}
}
`,
    },
    service: {
      [`consumers/${area}/${name}.py`]: `from kafka import KafkaConsumer


def read_${name}(payload):
    return {
${lines((field) => `        "${field}": payload["${field}"],`)}
    }


def consume(sink):
    for message in KafkaConsumer("${name}"):
        sink.write(read_${name}(message.value))
`,
      [`tests/${area}/test_${name}.py`]: `from consumers.${area}.${name} import read_${name}

PAYLOAD = {
${lines((field, at) => `    "${field}": "value ${at}",`)}
}


def test_read_${name}():
    assert read_${name}(PAYLOAD) == PAYLOAD
`,
      [`deploy/${area}/${name}.yaml`]: `consumer: ${name}\nreplicas: ${1 + (index % 4)}\nretention: 7d\n`,
    },
    warehouse: {
      [`tables/${area}/raw_${name}.sql`]: `CREATE TABLE raw_${name} (\n${lines((field) => `    ${field} TEXT`, ',\n')}\n);\n`,
      [`models/${area}/stg_${name}.sql`]: select(`raw_${name}`),
      [`models/${area}/fct_${name}.sql`]: select(`{{ ref('stg_${name}') }}`),
      [`models/${area}/daily_${name}.sql`]: `select\n    date(created_at) as day,\n    count(*) as total\nfrom {{ ref('fct_${name}') }}\ngroup by 1\n`,
      [`models/${area}/${name}.yml`]: `version: 2
models:
  - name: fct_${name}
    columns:
${lines((field) => `      - name: ${field}\n        description: ${about(field)}`)}
`,
      [`docs/${area}/${name}.md`]: `# ${pascalCase(name)}

| Column | Description |
| --- | --- |
${lines((field) => `| ${field} | ${about(field)} |`)}
`,
    },
  };
}
