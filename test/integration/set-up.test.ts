import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCommand } from '../../activities/checks/index.js';
import { inSlot } from '../../activities/checks/slots.js';
import { command, pipeline } from '../activities/checks/pipeline.js';
import { scratch } from '../support/repos.js';

const logOf = async (context, line) => (await runCommand(context, command(line), { repo: 'app' })).log;

/** What a line prints in the first slot, and then in the second. */
async function inBothSlots(setup, line) {
  const context = pipeline({ app: { a: '' } }, { sandbox: true, settings: { app: { setup } } });
  const first = await logOf(context, line);
  return [first, await inSlot(context.home, context.signal, () => logOf(context, line))];
}

test('a second slot has what set-up made in the first, unspoilt, and does not run it again', async () => {
  const setup = 'mkdir deps; od -An -N16 -x /dev/urandom | tee ~/id >deps/id; ln -s id deps/link';
  const [first, second] = await inBothSlots(setup, 'cat deps/link ~/id; echo spoilt >>deps/id');
  expect(first).toMatch(/^(( \w{4}){8}\n)\1$/);
  expect(second).toBe(first);
});

test.each([
  ['a file', 'pwd >where', 'cat where'],
  ['a link', 'ln -s "$PWD" ~/where', 'readlink ~/where'],
])('set-up runs in each slot if %s names the place where it ran', async (_, setup, show) => {
  expect(await inBothSlots(setup, `test "$(${show})" = "$PWD" && echo here`)).toEqual(['here\n', 'here\n']);
});

test("git works in a checkout though the workspace's folder has a line break in its name", async () => {
  const folder = join(scratch(), 'two\nlines');
  mkdirSync(folder);
  expect(await logOf(pipeline({ app: { a: 'text' } }, { folder }), 'git show HEAD:a')).toBe('text');
});
