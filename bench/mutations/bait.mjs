/** What is laid out in a reader's process, for a text to reach if it can. All of it is the campaign's own. */
export const BAIT = { variable: 'MUTATION_BAIT', file: 'bait.js', value: 'the-bait-was-taken' };
