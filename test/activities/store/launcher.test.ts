import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { launch } from '../../../activities/store/launcher.js';

const shell = (script, input) => launch({ argv: ['sh', '-c', script], env: { PATH: process.env.PATH }, input });

test('programs that run at once each get their own bytes back, with their status and errors', async () => {
  const inputs = [randomBytes(3_000_000), randomBytes(10), Buffer.alloc(0)];
  const exits = await Promise.all(inputs.map((input, index) => shell(`cat; echo ${index} >&2; exit ${index}`, input)));
  for (const [index, { output, ...rest }] of exits.entries()) {
    expect(output.equals(inputs[index])).toBe(true);
    expect(rest).toEqual({ status: index, errors: `${index}\n` });
  }
});

test('a program that cannot be started is an error, and the next one runs', async () => {
  await expect(launch({ argv: ['git'], env: { PATH: '/nowhere' } })).rejects.toThrow('spawn git ENOENT');
  await expect(shell('echo \0')).rejects.toThrow('without null bytes');
  expect((await shell('exit 3')).status).toBe(3);
});

test('when the launcher is killed, what it ran fails, and another takes its place', async () => {
  await expect(shell('kill -KILL $PPID')).rejects.toThrow('The process that starts git has ended.');
  expect(`${(await shell('echo back')).output}`).toBe('back\n');
});
