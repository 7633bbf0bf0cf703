import { execFile } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { ENV } from '../cli/fixture.js';
import { blocks, read } from '../support/docs.js';
import { commit, git, makeRepo, scratch, writeFiles } from '../support/repos.js';

/** A reader's shell, with the command installed and the sandbox as it comes. It stays in the folder that it was left in. */
function openShell(start) {
  const own = scratch();
  symlinkSync(resolve('dist/cli/main.js'), join(own, 'fieldwork'));
  writeFiles(own, { cwd: start, gitconfig: '[user]\nname = Reader\nemail = reader@example.invalid\n' });
  const env = {
    ...ENV,
    FIELDWORK_SANDBOX: undefined,
    GIT_CONFIG_GLOBAL: join(own, 'gitconfig'),
    NO_COLOR: '1',
    PATH: `${own}:${ENV.PATH}`,
    TMPDIR: own,
  };
  async function shell(lines) {
    const script = `trap 'printf %s "$PWD" > "${own}/cwd"' EXIT\n${lines}`;
    const options = { cwd: readFileSync(join(own, 'cwd'), 'utf8'), env };
    const ended = await promisify(execFile)('bash', ['-ec', script], options).catch((error) => error);
    return { status: ended.code ?? 0, stdout: ended.stdout, stderr: ended.stderr };
  }
  onTestFinished(() => shell('fieldwork stop'));
  return shell;
}

/** Matches the whole of an output, in which a line of `…` stands for any lines. */
function matchShown(shown) {
  const parts = shown.split(/^…\n/m).map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return expect.stringMatching(new RegExp(`^\\n*${parts.join('(?:.*\\n)*')}$`));
}

const linesOf = (text) => text.split('\n').filter(Boolean);
const README_LINES = blocks('README.md', 'sh').flatMap(linesOf);
const readmeLine = (start) => README_LINES.find((line) => line.startsWith(start));

test("the walk-through's commands print what it shows, with real dbt", async () => {
  const page = 'docs/walk-through.md';
  const steps = [...read(page).matchAll(/^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms)];
  const project = join(scratch(), 'bookshop');
  const shell = openShell(resolve('.'));
  expect(steps.flatMap(([, , shown]) => shown ?? [])).toEqual(blocks(page, 'text'));

  for (const [, commands, shown = ''] of steps) {
    const ended = await shell(commands.replaceAll('~/bookshop', project));
    expect(ended, `${commands}${ended.stderr}`).toMatchObject({ status: 0, stdout: matchShown(shown) });
  }

  expect(git(project, 'show', 'main:models/orders.sql')).toContain('coupon_code,');
});

test("the README's commands draw its graph, and take a run with an open site to a verified branch", async () => {
  const project = join(scratch(), 'bookshop');
  cpSync('examples/bookshop', project, { recursive: true });
  makeRepo({}, project);
  const shell = openShell(project);
  const run = (start) => shell(readmeLine(start));

  await run('fieldwork init');
  const impact = await shell(`${readmeLine('fieldwork run "what breaks')} --json`);
  expect(JSON.parse(impact.stdout).reports[0].text).toContain(`mermaid\n${blocks('README.md', 'mermaid')[0]}\`\`\``);

  writeFiles(project, { 'fieldwork.yaml': blocks('README.md', 'yaml')[0] });
  const grouped = "select channel, sum(total) as revenue from {{ ref('orders') }} group by channel\n";
  commit(project, { 'models/by_channel.sql': grouped });
  const open = await run('fieldwork run "add');
  expect(open.stdout).toMatch(/: needs-attention.*\n1 site is open, at bookshop\/models\/by_channel.sql:1/);
  expect((await run('fieldwork diff')).stdout).toContain('+    coupon_code,');
  expect((await run('fieldwork revise')).stdout).toContain(': succeeded, verified');

  const branch = git(project, 'branch', '--list', '--format=%(refname:short)', 'fieldwork/*');
  git(project, 'switch', '-q', branch);
  commit(project, { 'models/by_channel.sql': grouped.replaceAll('channel', 'channel, coupon_code') });
  git(project, 'switch', '-q', 'main');
  expect((await run('fieldwork resume')).stdout).toContain(': succeeded, verified');
  expect(git(project, 'show', `${branch}:models/by_channel.sql`)).toContain('group by channel, coupon_code');
});

test('the demo prints the lines that the README shows', async () => {
  const shown = linesOf(blocks('README.md', 'text').find((text) => text.includes('Evidence')));

  const { stdout } = await openShell(scratch())(`node '${resolve('examples/demo.mjs')}'`);

  expect(linesOf(stdout).filter((line) => shown.includes(line))).toEqual(shown);
});
