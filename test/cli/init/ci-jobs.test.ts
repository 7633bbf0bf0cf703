import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { listActionsJobs } from '../../../cli/init/recognisers/ci-actions.js';
import { listGitlabJobs } from '../../../cli/init/recognisers/ci-gitlab.js';

describe('of Actions', () => {
  const list = (on, jobs) => listActionsJobs({ on, jobs }, 'main').map(({ name }) => name);
  const expression = (text) => `$\{{ ${text} }}`;

  it.each([
    [{ branches: ['main', 'release/**'] }, true],
    [{ branches: ['develop'] }, false],
    [{ branches: ['**', '!main'] }, false],
    [{ 'branches-ignore': ['ma*'] }, false],
    [{ paths: ['docs/**'] }, false],
    [{ 'paths-ignore': ['**.md'] }, false],
    [{ types: ['synchronize'] }, false],
    [{ types: ['opened', 'synchronize', 'labeled'] }, true],
  ])('a workflow on pull requests with %j is proposed: %s', (filters, isProposed) => {
    expect(list({ pull_request: filters }, { test: {} })).toEqual(isProposed ? ['test'] : []);
  });

  it('no job is proposed that may be skipped, or that follows one', () => {
    const jobs = {
      late: { needs: 'lint' },
      lint: { if: expression("github.event_name == 'push' || github.event_name == 'pull_request'") },
      deploy: { if: "github.ref == 'refs/heads/main'" },
      ready: { if: 'github.event.pull_request.draft == false' },
      labelled: { if: "contains(github.event.pull_request.labels.*.name, 'full')" },
      preview: { environment: 'staging' },
      announce: { needs: ['lint', 'deploy'] },
      summary: { needs: ['deploy'], if: 'always()' },
    };
    expect(list('pull_request', jobs).sort()).toEqual(['late', 'lint', 'summary']);
  });

  it('no job is proposed that is allowed to fail, though one that follows it is', () => {
    const jobs = {
      trial: { 'continue-on-error': true },
      some: { 'continue-on-error': expression('matrix.experimental') },
      after: { needs: 'trial', 'continue-on-error': false },
    };
    expect(list('pull_request', jobs)).toEqual(['after']);
  });

  it('a job has the name that it reports under', () => {
    const matrix = { strategy: { matrix: { os: ['a'] } } };
    const jobs = {
      a: matrix,
      b: { ...matrix, name: `on ${expression('matrix.os')}` },
      c: { uses: './.github/workflows/c.yml' },
      d: { ...matrix, name: expression('matrix.os') },
    };
    expect(list(['pull_request'], jobs)).toEqual(['a (*)', 'on *', 'c / *']);
  });
});

describe('of GitLab', () => {
  const list = (text) => listGitlabJobs(parse(text), 'main');

  it("only the jobs that run by themselves for a merge request's branch are proposed", () => {
    const jobs = list(`
      .release: { rules: [{ if: $CI_COMMIT_TAG }] }
      lint: { script: x }
      split: { script: x, parallel: 3 }
      review: { script: x, rules: [{ if: '$CI_PIPELINE_SOURCE == "merge_request_event"' }] }
      older: { script: x, only: [merge_requests] }
      deploy: { script: x, rules: [{ if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH }] }
      publish: { script: x, extends: .release }
      included: { script: x, extends: .elsewhere }
      nightly: { script: x, only: [schedules] }
      trunk: { script: x, except: [branches] }
      button: { script: x, when: manual }
      optional: { script: x, allow_failure: true }
      docs: { script: x, rules: [{ changes: [docs/*] }] }
      switched: { script: x, rules: [{ if: $SKIP, when: never }, { when: always }] }
    `);
    expect(jobs).toEqual(['lint', 'split*', 'review', 'older']);
  });

  it('none is proposed where no pipeline starts', () => {
    const withRule = (rule) => list(`{ workflow: { rules: [{ if: ${rule} }] }, lint: { script: x } }`);
    expect([withRule('$CI_COMMIT_TAG'), withRule('$CI_MERGE_REQUEST_IID')]).toEqual([[], ['lint']]);
  });
});
