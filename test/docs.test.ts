import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readTemplates } from '../activities/workspace/templates.js';
import { readCases } from '../cli/eval/cases.js';
import { parseRequest } from '../contracts/request.js';
import { workspace } from '../contracts/workspace.js';
import { TEMPLATES } from '../workflows/templates/index.js';
import { blocks, PAGES, read } from './support/docs.js';
import { scratch, writeFiles } from './support/repos.js';

test('the workspaces and requests in the docs are valid', async () => {
  const examples = PAGES.flatMap((page) => blocks(page, 'yaml')).map((text) => parse(text));
  const templates = await readTemplates(undefined, TEMPLATES);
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

test("eval's example is a list of cases", async () => {
  const folder = scratch();
  writeFiles(folder, { 'cases.yaml': blocks('docs/eval.md', 'yaml')[0] });

  const cases = await readCases(join(folder, 'cases.yaml'), await readTemplates(undefined, TEMPLATES));

  expect(cases.map(({ request, commits }) => [request.entity, commits.length])).toEqual([
    [['orders'], 1],
    [['orders'], 3],
  ]);
});

test('every template is listed', () => {
  expect(TEMPLATES.filter(({ name }) => !read('docs/requests.md').includes(`| \`${name}\` |`))).toEqual([]);
});

const proseOf = (page) => read(page).replace(/^```.*?^```/gms, '');

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(PAGES)('every link of %s leads to a file, and to a heading in it', (page) => {
  const broken = [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });

  expect(broken.map(([link]) => link)).toEqual([]);
});
