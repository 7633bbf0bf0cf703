import { describe, expect, it } from 'vitest';
import { rulesFor } from './change.js';

/** Each case is one text, in which `«...»` is what the change added. */
const check = (path, text) => rulesFor(path, text.replace(/«[^»]*»/g, ''), text.replace(/[«»]/g, ''));

describe('CSV', () => {
  it.each([
    ['a.csv', 'a,b«,c»\r\n1,"x,\ny"«,»\r\n\r\n', []],
    ['a.csv', 'a,b«,c»\n1,2«,3»\n4,5\n', ['csv-out-of-step:3']],
    ['a.csv', '\uFEFFa;b«;c»\n1,5;2\n', ['csv-out-of-step:2']],
    ['a.tsv', 'a\tb«\tc»\n1\t2\n', ['csv-out-of-step:2']],
    ['a.csv', 'a,b«,c»\n1«,3»\n', []],
  ])('%s: %j', async (path, text, expected) => expect(await check(path, text)).toEqual(expected));
});
