import { describe, expect, it } from 'vitest';
import { findPullRequestTemplate, writePullRequestBody } from '../../../activities/forge/index.js';
import { text } from '../../../activities/text/markdown.js';
import { HOSTILE, resultWith } from '../../support/forges/result.js';
import { makeTree } from '../../support/repos.js';

const others = [{ repo: 'registry', url: 'https://git.example/acme/registry/pulls/4' }];
const bodyOf = (template, result = resultWith('Words.')) =>
  writePullRequestBody({ result, repo: 'warehouse', others, template });
const headings = (body) => body.match(/^#+ .*/gm);

describe('the body', () => {
  it('has all that a reviewer needs, departures first', () => {
    expect(bodyOf()).toMatchInlineSnapshot(`
      "**Not verified.** Words.

      ## Departures from the request

      - Words. (storage)

      ## Request

      - template: \`field-onboarding\`
      - entity: \`orders\`
      - field \`tip_cents\`: \`int64\`, nullable. Words.

      ## Decisions

      - Follows the route of \`tax_cents\`.
      - \`tip_cents\`: \`UInt32\`, nullable, sample \`"Words."\`
      - assumption by schema: Words.

      ## Checks

      Not every changed repository has passed its checks on the final commit.

      - \`warehouse/build\` **failed**
        \`\`\`text
        Words.
        \`\`\`
      - \`registry\` **has no checks**

      ## Open sites

      - \`warehouse/orders.sql:9\`: Words.

      ## Review

      The review has findings.

      - **Open**, \`warehouse/orders.sql:2\`: Words.

      ## Rollout

      1. Merge registry.
      2. Merge warehouse.
      3. Words. Old rows: Words.
         \`\`\`text
         Words.
         \`\`\`

      ## Pull requests, in merge order

      1. [registry](https://git.example/acme/registry/pulls/4)
      2. warehouse (this one)

      Made by Fieldwork, in the run \`add-tip-1a2b\`."
    `);
  });

  it('says when the change is verified, and leaves out empty sections', () => {
    const result = {
      ...resultWith('Words.'),
      verified: true,
      sites: [],
      rollout: [],
      decisions: { fields: [], notes: [] },
    };
    const body = writePullRequestBody({ result, repo: 'warehouse', others: [] });
    expect(body).toMatch(/^\*\*Verified\.\*\*/);
    expect(headings(body)).toEqual(['## Request', '## Checks', '## Review']);
  });

  it('shortens a long list, so that the rollout still shows', () => {
    const result = resultWith('Words.');
    const body = bodyOf('', { ...result, sites: Array(2000).fill(result.sites[1]) });
    expect(body).toContain('and 1950 more');
    expect(body.length).toBeLessThan(65_536);
  });

  it('gives hostile text no heading, command or closing keyword', () => {
    const body = bodyOf('', resultWith(HOSTILE));
    expect(headings(body)).toEqual(headings(bodyOf()));
    expect(body).not.toMatch(/^\/|Fixes #1/m);
  });

  it.each([
    ['ask @ann or @acme/data', 'ask @\u200bann or @\u200bacme/data'],
    ['closes acme/shop#12', 'c\u200bloses acme/shop#\u200b12'],
    ['Resolves: PAY-7', 'R\u200besolves: PAY-7'],
    ['fixed https://git.example/a/b/issues/3', 'f\u200bixed https:\u200b//git.example/a/b/issues/3'],
    ['<b>[a](b)</b> &lt;', '\\<b\\>\\[a\\](b)\\</b\\> \\&lt;'],
    ['/merge\n# now', '\\/merge # now'],
    ['1. _a_ of tip_cents, as `a * b`', '1\\. \\_a\\_ of tip_cents, as `a * b`'],
    ['\\`<b>` and ``@ann`', '\\\\`<b>` and \\`\\`@\u200bann\\`'],
    ['a fixed width', 'a fixed width'],
  ])('keeps %j as text', (written, markdown) => {
    expect(text(written)).toBe(markdown);
  });
});

describe("a repository's template", () => {
  const TEMPLATE = `---
name: Default
labels:
  - review
---
## Type of change
- [x] Breaking
## What does this change?
<!-- Say what.
## Testing
-->
**Why**
## How was this change tested?
- [ ] I ran it in staging
Deployment
---
Fixes #123
`.replaceAll('\n', '\r\n');

  it('keeps its headings, fills in those that match, and has the rest appended', () => {
    const body = bodyOf(TEMPLATE);
    expect(body).toContain(
      '## Type of change\n- [ ] Breaking\n## What does this change?\n\n- template: `field-onboarding`',
    );
    expect(body).toContain('<!-- Say what.\n## Testing\n-->');
    expect(body).toContain('**Why**\n\n- `tip_cents`: Words.');
    expect(body).toContain('## How was this change tested?\n\nNot every changed repository');
    expect(body).toContain('Deployment\n---\n\n1. Merge registry.');
    expect(headings(body).slice(-4)).toEqual([
      '## Decisions',
      '## Open sites',
      '## Review',
      '## Pull requests, in merge order',
    ]);
    expect(body).not.toMatch(/\[x\]|name: Default|Fixes #123|## Request|## Checks|## Rollout/);
  });

  it.each([
    ['<!-- Never closed', '<!-- Never closed-->\n\n## Request'],
    ['```\n## Testing', '```\n## Testing\n```\n\n## Request'],
    ['## Summary <!-- short -->', '## Summary <!-- short -->\n\n- template'],
  ])('cannot hide the rest with %j', (template, expected) => {
    expect(bodyOf(template)).toContain(expected);
  });

  it.each([
    [{ '.github/PULL_REQUEST_TEMPLATE.md': 'This', 'pull_request_template.md': 'Other' }, 'This'],
    [{ '.gitea/pull_request_template.md': '\ufeffThis' }, 'This'],
    [
      { '.gitlab/merge_request_templates/Default.md': 'This', '.gitlab/merge_request_templates/Bug.md': 'Other' },
      'This',
    ],
    [{ '.github/PULL_REQUEST_TEMPLATE/only.md': 'This' }, 'This'],
    [{ '.github/PULL_REQUEST_TEMPLATE/a.md': 'One', '.github/PULL_REQUEST_TEMPLATE/b.md': 'Other' }, undefined],
    [{ 'vendor/pull_request_template.md': 'Other' }, undefined],
  ])('is found among %j', async (files, expected) => {
    expect(await findPullRequestTemplate(makeTree(files))).toBe(expected);
  });
});
