import { readdirSync } from 'node:fs';
import { camelCase } from 'change-case';
import { expect, test } from 'vitest';
import { GOALS } from '../../activities/goals/index.js';
import { readTemplates } from '../../activities/workspace/index.js';
import { goalName } from '../../contracts/template.js';
import { BUILT_IN, TEMPLATES } from '../../workflows/templates/index.js';

const files = readdirSync('workflows/templates')
  .map((file) => file.replace('.ts', ''))
  .filter((name) => !['index', 'inputs'].includes(name));

test.each(files)('%s is listed under its workflow type, and has every part', async (name) => {
  expect(BUILT_IN[camelCase(name)]?.name, 'its line in workflows/templates/index.ts').toBe(name);
  const template = (await readTemplates(undefined, TEMPLATES)).find((each) => each.name === name);
  for (const key of ['title', 'mustHold', 'example']) expect(template[key], key).toBeDefined();
  expect(template.keywords, 'keywords').not.toEqual([]);
});

test.each(TEMPLATES.filter(({ draft }) => draft))('$name asks for a draft that its goal can make', ({ mustHold }) => {
  expect(GOALS[mustHold].draft).toBeTypeOf('function');
});

test.each(goalName.options)('the goal "%s" can be asked of the base and of the change', (name) => {
  expect(GOALS[name]).toMatchObject({ holdsAlready: expect.any(Function), expect: expect.any(Function) });
});
