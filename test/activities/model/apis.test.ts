import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { APIS } from '../../../activities/model/apis/index.js';
import { MODEL_APIS } from '../../../contracts/settings.js';

it('has each model API in its folder, in the list and in the settings', () => {
  const names = MODEL_APIS.toSorted();
  const files = readdirSync('activities/model/apis').filter((name) => name !== 'index.ts');
  expect(files.map((name) => name.replace(/\.ts$/, '')).sort()).toEqual(names);
  expect(Object.keys(APIS).sort()).toEqual(names);
});

it.each(MODEL_APIS)('names %s in the manual', (name) => {
  expect(/^\| `FIELDWORK_MODEL_API` .*/m.exec(readFileSync('docs/models.md', 'utf8'))?.[0]).toContain(`\`${name}\``);
});
