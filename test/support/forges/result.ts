/** Text that would do something on a forge if it were taken for Markdown. */
export const HOSTILE =
  'Fixes #1, @ann <img src=x> <!-- [a](http://example.invalid) www.example.invalid **b** &#64;ann `\n/merge\n# H\n```\n- [x] done';

/** The result of a run over two repositories, with `words` wherever a person or a model writes. */
export const resultWith = (words) => ({
  runId: 'add-tip-1a2b',
  status: 'needs-attention',
  verified: false,
  summary: words,
  request: {
    template: 'field-onboarding',
    entity: ['orders'],
    fields: [{ name: 'tip_cents', type: 'int64', nullable: true, description: words }],
  },
  repos: [{ name: 'warehouse' }, { name: 'registry' }],
  sites: [
    { repo: 'registry', path: 'orders.py', line: 3, outcome: 'changed', reason: words },
    { repo: 'warehouse', path: 'orders.sql', line: 9, outcome: 'open', reason: words },
  ],
  checks: [{ repo: 'warehouse', name: 'build', outcome: 'failed', excerpt: words }],
  proof: 'not-run',
  decisions: {
    precedent: { name: 'tax_cents' },
    fields: [{ repo: 'warehouse', name: 'tip_cents', declaredType: 'UInt32', nullable: true, sample: words }],
    notes: [
      { kind: 'assumption', by: 'schema', text: words },
      { kind: 'departure', by: 'storage', text: words },
    ],
  },
  review: {
    outcome: 'findings',
    findings: [{ repo: 'warehouse', path: 'orders.sql', line: 2, message: words, resolved: false }],
  },
  rollout: [
    { kind: 'merge', repo: 'registry', text: 'Merge registry.' },
    { kind: 'merge', repo: 'warehouse', text: 'Merge warehouse.' },
    { kind: 'refresh', repo: 'warehouse', text: words, command: words, oldRows: words },
  ],
  outOfSight: [],
  warnings: [],
});
