import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readKnowledge } from '../activities/workspace/pages.js';
import { templatesOf } from '../activities/workspace/templates.js';
import { parseRequest } from '../contracts/request.js';
import { workspace } from '../contracts/workspace.js';
import { TEMPLATES } from '../workflows/templates/index.js';
import { scratch, writeFiles } from './support/repos.js';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

const read = (page) => readFileSync(page, 'utf8');
const blocks = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms'))].map(([, text]) => text);

test('the workspaces and requests in the docs are valid', async () => {
  const examples = PAGES.flatMap((page) => blocks(page, 'yaml')).map((text) => parse(text));
  const templates = await templatesOf(undefined, TEMPLATES);
  const workspaces = examples.filter(({ repos }) => repos);
  const requests = examples.filter(({ template }) => template);

  expect(Math.min(workspaces.length, requests.length)).toBeGreaterThan(0);
  for (const example of workspaces) expect(workspace.safeParse(example).error).toBeUndefined();
  for (const example of requests) {
    expect(() =>
      parseRequest(templates.find(({ name }) => name === example.template).inputs, example, 'docs'),
    ).not.toThrow();
  }
});

test('the specialist, data source and template in the docs load', async () => {
  const folder = scratch();
  const [specialist, source] = blocks('docs/extending.md', 'markdown');
  writeFiles(join(folder, 'fieldwork.d'), {
    'specialists/dashboards.md': specialist,
    'knowledge/sources/mqtt.md': source,
    'templates/chart-field.yaml': blocks('docs/extending.md', 'yaml')[0],
  });

  const [template] = await templatesOf(folder, []);

  expect(Object.keys(template.inputs)).toEqual(['entity', 'like', 'fields', 'ticket', 'panel']);
  expect((await readKnowledge(folder)).map(({ name }) => name)).toContain('sources/mqtt');
});

test('every template is listed, and every link leads to a file', () => {
  expect(TEMPLATES.filter(({ name }) => !read('docs/requests.md').includes(`| \`${name}\` |`))).toEqual([]);
  const links = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, path]) => join(dirname(page), path)),
  );
  expect(links.filter((path) => !existsSync(path))).toEqual([]);
});
