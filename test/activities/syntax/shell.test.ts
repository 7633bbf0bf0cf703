import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { shellPath, shellWord } from '../../../activities/syntax/shell.js';
import { HOSTILE } from '../../support/hostile.js';
import { scratch } from '../../support/repos.js';

it('gives a real shell each text as one word, unchanged', () => {
  const texts = [...HOSTILE.slice(0, -1), '', '~', '*', '{a,b}'];
  const line = `printf '%s\\0' ${texts.map(shellWord).join(' ')}`;
  const printed = execFileSync('sh', ['-c', line], { cwd: scratch(), encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(texts);
});

it('lets neither zsh nor a program take a word for more', () => {
  expect([shellWord('=ls'), shellWord('a=b'), shellPath('-rf')]).toEqual(["'=ls'", 'a=b', './-rf']);
});
