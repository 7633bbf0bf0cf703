import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fieldwork } from '../cli/fixture.js';
import { makeRepo, scratch } from '../support/repos.js';

test('--try takes the file that a plain init wrote, but not one that has been edited since', async () => {
  const folder = scratch();
  const file = join(folder, 'fieldwork.yaml');
  makeRepo({ 'lint.sh': 'true' }, join(folder, 'app'));
  expect((await fieldwork(folder, ['init', 'app'])).stdout).toContain('Give this command again with --try');

  const tried = await fieldwork(folder, ['init', 'app', '--try']);
  expect(tried).toMatchObject({ status: 0, stdout: expect.stringMatching(/works +app\/lint/) });
  expect(tried.stdout).not.toContain('again with --try');

  appendFileSync(file, '# Mine.\n');
  const refused = await fieldwork(folder, ['init', 'app', '--try']);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('exists already') });
  expect(readFileSync(file, 'utf8')).toContain('# Mine.');
});
