import { expect, it } from 'vitest';
import { checkSearchAttributes } from '../../../cli/doctor/temporal.js';

/** A server that, like Temporal Cloud, does not list its attributes, and refuses a query that names one that it lacks. */
const lacking = (...names) => ({
  options: { namespace: 'default' },
  withDeadline: (_, call) => call(),
  connection: { operatorService: { listSearchAttributes: () => Promise.reject(new Error('denied')) } },
  workflow: {
    count: async (query) => {
      if (names.some((name) => query.includes(name))) throw new Error('invalid search attribute');
      return { count: 0 };
    },
  },
});

it('names each search attribute that the namespace lacks, with its type', async () => {
  expect(await checkSearchAttributes(lacking())).toMatchObject({ outcome: 'ok' });
  expect(await checkSearchAttributes(lacking('FieldworkVerified'))).toMatchObject({
    outcome: 'note',
    detail: 'The namespace lacks FieldworkVerified (Bool).',
  });
  expect((await checkSearchAttributes(lacking('FieldworkEntity', 'FieldworkVerified'))).detail).toBe(
    'The namespace lacks FieldworkEntity (KeywordList), FieldworkVerified (Bool).',
  );
});
