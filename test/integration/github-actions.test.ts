import { execFile, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { writeFiles } from '../support/repos.js';
import { serve } from '../support/service.js';
import { makeVisits } from '../support/visits.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const PATH = [process.env.PATH, join(homedir(), '.cache/fieldwork/actionlint/bin')].join(delimiter);

const read = (name) => readFileSync(join(ROOT, name), 'utf8');
const [, RECIPE] = /^```yaml\n(.*?)^```/ms.exec(read('docs/github-actions.md'));

test.each([
  ['the recipe', RECIPE],
  ...readdirSync(join(ROOT, '.github/workflows')).map((name) => [name, read(`.github/workflows/${name}`)]),
])('actionlint finds nothing in %s, and no expression is pasted into a script', (_, input) => {
  const { error, status, stdout } = spawnSync('actionlint', ['-'], { input, env: { PATH }, encoding: 'utf8' });
  expect({ error, status, stdout }).toEqual({ status: 0, stdout: '' });
  const scripts = Object.values(parse(input).jobs).flatMap(({ steps }) => steps.flatMap(({ run }) => run ?? []));
  expect(scripts.join('\n')).not.toContain('${{');
});

test("the recipe's step starts a run, and its inputs stay text", async () => {
  const service = await serve(makeVisits());
  const { folder } = service;
  writeFiles(folder, {
    'package.json': '{}',
    'node_modules/.bin/fieldwork': `#!/bin/sh\nexec node "${join(ROOT, 'dist/cli/main.js')}" "$@"\n`,
  });
  chmodSync(join(folder, 'node_modules/.bin/fieldwork'), 0o755);
  const description = `It's "$(touch planted)"; touch planted`;
  const INPUTS = JSON.stringify({ entity: 'visits', name: 'campaign', type: 'string', like: 'referrer', description });
  const env = { PATH, HOME: homedir(), ...service.env, INPUTS, RUNNER_TEMP: folder };

  const step = parse(RECIPE).jobs.run.steps.at(-1);
  const { stdout } = await promisify(execFile)('bash', ['-e', '-c', step.run], { cwd: folder, env });

  expect(JSON.parse(stdout).status).toBe('succeeded');
  expect(JSON.parse(readFileSync(join(folder, 'request.json'), 'utf8')).fields[0].description).toBe(description);
  expect(existsSync(join(folder, 'planted'))).toBe(false);
});
