import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { grepLines, grepPaths } from '../../../activities/store/grep.js';
import { commit, headTree, makeRepo } from '../../support/repos.js';

const FILES = {
  'a.sql': 'select Order_Id, a.b (c) [d] $e\\f\r\nfrom t\r\n\r\nwhere order_id > 0',
  'dir/"odd" café.py': 'x = "ORDER_ID" # é\n\naxb\n',
  'latin1.txt': Buffer.from('caf\xe9 order_id\nCAF\xc9\n', 'latin1'),
  'kelvin.txt': '\u212a \u017f É\n',
  'bom.yml': '\ufefforder_id: 1\n',
  'binary.bin': 'order_id\n\0',
  'late-nul.txt': `order_id\n${'x'.repeat(8000)}\n\0`,
  'empty.txt': '',
  'blank.txt': '\n',
};
const QUESTIONS = [['order_id'], ['ORDER_ID', 'from'], ['a.b'], ['(c) [d] $e\\f'], ['k', 's'], ['é'], [''], ['absent']];

let small;
let large;
beforeAll(() => {
  const dir = makeRepo(FILES);
  symlinkSync('order_id', join(dir, 'link'));
  commit(dir, {});
  small = headTree(dir);
  // With so large a file in the commit, git makes every search.
  commit(dir, { 'large.bin': Buffer.alloc(3_000_000) });
  large = headTree(dir);
});

test.each(QUESTIONS.map((strings) => [strings]))('a small commit answers %j as git does', async (strings) => {
  for (const options of [{}, { ignoreCase: true }, { ignoreCase: true, exceptEndings: ['.sql', '.txt'] }])
    expect(await grepLines(small, strings, options)).toEqual(await grepLines(large, strings, options));
  expect(await grepPaths(small, strings)).toEqual(await grepPaths(large, strings));
});

test('neither finds anything in a binary file or a link', async () => {
  expect(await grepPaths(small, ['order_id'])).toEqual([
    'a.sql',
    'bom.yml',
    'dir/"odd" café.py',
    'late-nul.txt',
    'latin1.txt',
  ]);
});
