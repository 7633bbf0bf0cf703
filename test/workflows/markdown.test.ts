import fc from 'fast-check';
import { expect, test } from 'vitest';
import { abridgeSections, prose, renderSections, verbatim } from '../../workflows/markdown.js';

const marks = fc.string({ unit: fc.constantFrom(...'`<>[]*\\_ \n\r\tab', '\ud800', '{runId}') });

test('no text leaves the span that quotes it', () => {
  fc.assert(
    fc.property(marks, (text) => {
      for (const line of verbatim(text).split('\n').filter(Boolean)) expect(line).toMatch(/^`` (?!.*``.* ``$).* ``$/);
    }),
  );
});

test('words hold no mark that Markdown or the web UI would act on, and fit in a URL', () => {
  fc.assert(
    fc.property(marks, (text) => {
      expect(prose(text).replace(/\\./g, '')).not.toMatch(/[`<>[\]*\n]/);
      expect(encodeURIComponent(prose(text) + verbatim(text))).not.toContain('%7BrunId%7D');
    }),
  );
  expect(prose('Add coupon_code to sales.orders')).toBe('Add coupon_code to sales.orders');
});

test('a page and its memo are bounded, and say what is left out', () => {
  const sections = [{ title: 'Sites', items: Array(2000).fill(['x'.repeat(5000)]), block: 'y\n'.repeat(100_000) }];
  expect(renderSections(sections)).toMatch(/and 1960 more.*The rest is cut/s);
  expect(encodeURIComponent(renderSections(sections)).length).toBeLessThan(300_000);
  expect(abridgeSections(sections).Sites).toEqual([...Array(5).fill(`${'x'.repeat(200)}…`), 'and 1995 more']);
});
