// Writes the JSON Schemas of the built contracts into schemas/, or into the folder that is given.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { readTemplates } from '../dist/activities/workspace/templates.js';
import { batchInput } from '../dist/contracts/batch.js';
import { requestSchema } from '../dist/contracts/request.js';
import { reviseInput } from '../dist/contracts/revision.js';
import { answers, note, runInput, verdict } from '../dist/contracts/run.js';
import { template } from '../dist/contracts/template.js';
import { workspace } from '../dist/contracts/workspace.js';
import { TEMPLATES } from '../dist/workflows/templates/index.js';
import { jsonSchemaOf } from './json-schema.mjs';

const schemas = new Map();
const add = (name, title, contract, options) => schemas.set(name, jsonSchemaOf(contract.meta({ title }), options));

add('workspace', 'A Fieldwork workspace file', workspace, { blanks: true });
add('template', 'A Fieldwork template file', template, { blanks: true });
add('run', "The argument of a template's workflow", runInput);
add('batch', 'The argument of the workflow "batch"', batchInput);
add('revise', 'The argument of the workflow "revise"', reviseInput);
add('updates/approve', 'The argument of the update "approve"', verdict);
add('updates/reject', 'The argument of the update "reject"', verdict);
add('updates/answer', 'The argument of the update "answer"', answers);
add('updates/tell', 'The argument of the update "tell"', note);
for (const { name, summary, inputs } of await readTemplates(undefined, TEMPLATES)) {
  add(`requests/${name}`, summary, requestSchema(inputs).extend({ template: z.literal(name) }));
}

const SCHEMAS = fileURLToPath(new URL('../schemas', import.meta.url));
const folder = process.argv[2] ?? SCHEMAS;
if (folder === SCHEMAS) rmSync(folder, { recursive: true, force: true });
for (const [name, schema] of schemas) {
  const file = join(folder, `${name}.json`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `${JSON.stringify(schema, null, 2)}\n`);
}
