import { execFile, spawnSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { blocks } from '../support/docs.js';
import { mockGitHub } from '../support/forges/github.js';
import { Answer, TOKEN } from '../support/forges/server.js';
import { checkOutMerge, makeLibrary } from '../support/library.js';
import { git, scratch, writeFiles } from '../support/repos.js';
import { serve } from '../support/service.js';
import { makeVisits } from '../support/visits.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const PATH = [process.env.PATH, join(homedir(), '.cache/fieldwork/actionlint/bin')].join(delimiter);

const read = (name) => readFileSync(join(ROOT, name), 'utf8');
const [REVIEW, RECIPE] = blocks('docs/github-actions.md', 'yaml');

test.each([
  ['the recipe for a review', REVIEW],
  ['the recipe for a run', RECIPE],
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

test("the review's recipe installs Fieldwork, and answers on a bare checkout", { timeout: 900_000 }, async () => {
  const [runner, origin, github] = [scratch(), makeLibrary(), await mockGitHub()];
  onTestFinished(github.stop);
  for (const path of git(ROOT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0'))
    if (path && existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(runner, 'fieldwork', path));
  const project = checkOutMerge(origin, 'trim', join(runner, 'project'));
  git(project, 'remote', 'set-url', 'origin', github.url);
  git(project, 'config', `url.${origin}.insteadOf`, github.url);
  const summary = join(runner, 'summary.md');
  const given = { GITHUB_BASE_REF: 'main', GITHUB_STEP_SUMMARY: summary, GITHUB_TOKEN: TOKEN, PULL: '1' };
  const [install, review] = parse(REVIEW).jobs.review.steps.filter(({ run }) => run);
  const runStep = (step, env) =>
    promisify(execFile)('bash', ['-e', '-c', step.run], { cwd: join(runner, step['working-directory']), env });
  await runStep(
    install,
    Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_ENV)/.test(name))),
  );
  // With an empty home there is no Temporal CLI to find.
  const runReview = () => runStep(review, { PATH, HOME: scratch(), ...given }).catch((error) => error);
  const answer = 'long_loans reads stg_loans.branch, which the branch removes.';

  github.once(/^POST/, () => new Answer(403, { message: 'Resource not accessible by integration' }));
  expect(await runReview()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(answer),
    stderr: expect.stringContaining('No comment was written'),
  });
  expect(readFileSync(summary, 'utf8')).toContain(answer);
  expect(github.state.comments).toEqual([]);

  expect(await runReview()).toMatchObject({ code: 1 });
  expect(github.state.comments).toMatchObject([{ body: expect.stringContaining(answer) }]);
});
