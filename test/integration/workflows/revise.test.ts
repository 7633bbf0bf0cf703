import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { propose } from '../../../cli/learn/proposals.js';
import { connect } from '../../../client.js';
import { call } from '../../support/endpoint.js';
import { ADD_SHELF, commitOn, LIBRARY, LONG_LOANS, makeLibrary, STAGING } from '../../support/loans.js';
import { commit, git, makeRepo } from '../../support/repos.js';
import { agreeable, finish, isReader, report } from '../../support/scripts.js';
import { editWorkspace, ownQueue, serve } from '../../support/service.js';
import { ADD_CAMPAIGN, makeVisits } from '../../support/visits.js';

async function start(file, request = ADD_SHELF, options = {}) {
  const service = await serve(file, options);
  const first = await service.run(request);
  const { fieldwork } = service;
  const { runId } = first;
  return {
    ...service,
    first,
    runId,
    dw: join(service.folder, 'dw'),
    branch: first.repos[0]?.branch,
    revise: async (revision) => service.wait((await fieldwork.revise(runId, revision)).runId),
    resume: async () => service.wait((await fieldwork.resume(runId)).runId),
  };
}

const sitesOf = ({ sites }, outcome) => sites.filter((site) => site.outcome === outcome).map(({ path }) => path);

const TWO_TABLES = `models:
  - name: stg_desk__loan
    columns:
      - name: loan_id
      - name: branch
      - name: days
  - name: long_loans
    columns:
      - name: loan_id
      - name: branch
      - name: days
`;
const LOADER = 'def pull(row):\n    return {\n        "branch": row["branch"],\n    }\n';

describe('dropping', () => {
  test('a file gives the same branch one more commit, is no failure, reaches learn, and can be taken back', async () => {
    const files = { 'models/recent.sql': "select * from {{ ref('long_loans') }}\n", 'README.md': '`branch: main`\n' };
    const run = await start(makeLibrary({ files }));

    const result = await run.revise({ drop: [`dw/${LONG_LOANS}`] });

    expect(result).toMatchObject({ status: 'succeeded', verified: true, repos: [{ branch: run.branch }] });
    expect(run.changed(result)).toEqual([`dw/${STAGING}`, 'dw/tables/loan.sql']);
    expect(git(run.dw, 'rev-parse', `${run.branch}^`)).toBe(run.first.repos[0].commit);
    expect(git(run.dw, 'log', '-1', '--format=%B', run.branch)).toContain('Revise: Add shelf to loan\n\n- drop dw/');
    expect(result.sites).toContainEqual(
      expect.objectContaining({ path: LONG_LOANS, outcome: 'skipped', basis: 'judgement' }),
    );
    expect(result.evidence.map(({ outcome }) => outcome)).toEqual(['passed', 'passed']);
    expect(result.evidence[1].text).toBe("By a person's choice, it does not reach long_loans, recent.");
    expect((await propose([result], run.folder))[0].diff).toContain(`dropped the edit to \`dw/${LONG_LOANS}: shelf,\``);
    expect((await run.resume()).repos).toEqual(result.repos);
    expect((await run.run(ADD_SHELF)).repos).toEqual(result.repos);

    const back = await run.revise({ take: [LONG_LOANS] });

    expect(back).toMatchObject({ status: 'succeeded', lessons: [], evidence: run.first.evidence });
    expect(git(run.dw, 'diff', run.first.repos[0].commit, run.branch)).toBe('');
  });

  test('what a later model reads needs attention, until that is dropped too', async () => {
    const run = await start(makeLibrary());

    const broken = await run.revise({ drop: [`${STAGING}:4`] });

    expect(broken).toMatchObject({ status: 'needs-attention', repos: [{ draft: true }] });
    expect(broken.review.findings).toContainEqual(expect.objectContaining({ rule: 'flow-broken', path: LONG_LOANS }));
    await expect(run.revise({ skip: [LONG_LOANS] })).rejects.toThrow(/a failure cannot be skipped.*shelf/);
    expect((await run.revise({ drop: [`${LONG_LOANS}:3`] })).status).toBe('succeeded');
    commit(run.dw, { 'other.md': 'The base moves.\n' });
    expect(await run.revise({ drop: ['dw/tables'] })).toMatchObject({
      status: 'needs-attention',
      summary: 'Every edit has been dropped, so there is nothing to merge.',
    });
    expect(git(run.dw, 'diff', `main...${run.branch}`)).toBe('');
  });

  test("one of a file's edits leaves the other, and no generator or later revision brings it back", async () => {
    const generate = [
      { run: 'cp models/stg_desk__loan.sql gen/staging.txt', inputs: [STAGING], outputs: ['gen/staging.txt'] },
      { run: 'cp models/long_loans.sql gen/long.txt', inputs: [LONG_LOANS], outputs: ['gen/long.txt'] },
    ];
    const generated = { 'gen/staging.txt': LIBRARY[STAGING], 'gen/long.txt': LIBRARY[LONG_LOANS] };
    const run = await start(
      makeLibrary({ files: { 'models/schema.yml': TWO_TABLES, ...generated }, repo: { generate } }),
    );
    expect(run.show(run.first, 'dw/models/schema.yml').match(/shelf/g)).toHaveLength(2);

    await run.revise({ drop: ['models/schema.yml:12', 'gen/staging.txt:4'] });
    const result = await run.revise({ drop: [LONG_LOANS] });

    expect(result.status).toBe('succeeded');
    expect(run.show(result, 'dw/models/schema.yml')).toBe(
      TWO_TABLES.replace('branch\n', 'branch\n      - name: shelf\n'),
    );
    expect(run.changed(result)).toEqual(['dw/models/schema.yml', `dw/${STAGING}`, 'dw/tables/loan.sql']);
  });

  test('a removal from a table is allowed, and one from its reader is not', async () => {
    const files = { 'models/busy.sql': 'select 1 as n\n' };
    const removal = { template: 'remove-field', entity: 'loan', field: 'branch' };
    const run = await start(makeLibrary({ files }), removal);
    expect(run.first.status).toBe('succeeded');

    expect((await run.revise({ drop: [LONG_LOANS] })).status).toBe('needs-attention');
    await run.revise({ take: [LONG_LOANS] });
    expect((await run.revise({ drop: ['tables/loan.sql:3'] })).status).toBe('succeeded');
  });

  test('a new migration breaks its readers, and its site brings it back', async () => {
    const files = { 'tables/loan.sql': '', 'db/migration/V1__loan.sql': LIBRARY['tables/loan.sql'] };
    const run = await start(makeLibrary({ files }));

    const broken = await run.revise({ drop: ['db/migration/V2__add_shelf.sql'] });

    expect([broken.status, ...new Set(broken.evidence.map(({ outcome }) => outcome))]).toEqual([
      'needs-attention',
      'failed',
    ]);
    expect(await run.revise({ take: ['db/migration/V1__loan.sql'] })).toMatchObject({
      status: 'succeeded',
      lessons: [],
    });
    expect(git(run.dw, 'diff', run.first.repos[0].commit, run.branch)).toBe('');
  });

  test("all of a repository's edits leaves nothing there to merge or wait for", async () => {
    const file = makeVisits({
      tracker: { changelog: { path: 'CHANGES.md' } },
      warehouse: { needs: [{ repo: 'tracker' }] },
    });
    const run = await start(file, ADD_CAMPAIGN);
    expect(run.first.repos[1].waitsFor).toContain('the merge of tracker');

    const result = await run.revise({ drop: ['tracker/proto', 'tracker/src'] });

    expect(result).toMatchObject({ status: 'succeeded', repos: [{ name: 'warehouse', draft: false }] });
    expect(result.warnings).toContain(`Nothing is left of the change to tracker, so you can delete ${run.branch}.`);
    expect(result.rollout.filter(({ repo }) => repo === 'tracker')).toEqual([]);
    expect(git(join(run.folder, 'tracker'), 'diff', 'main', run.branch)).toBe('');
    expect(run.changed(await run.revise({ take: ['tracker'] }))).toEqual(run.changed(run.first));
    expect(run.branches('tracker')).toEqual([run.branch]);
  });

  test('a tag leaves the others as the evidence', async () => {
    const request = { template: 'classify-personal-data', entity: 'loan', columns: ['branch'] };
    const run = await start(makeLibrary({ files: { 'models/schema.yml': TWO_TABLES } }), request);

    expect(await run.revise({ drop: ['models/schema.yml:10'] })).toMatchObject({
      status: 'succeeded',
      evidence: [{ outcome: 'passed', text: expect.stringContaining('2 of 2 entries') }],
    });
  });

  test('reaches each part and repository on its own branch', async () => {
    const parts = [{ name: 'tables', paths: ['tables/**'] }, { name: 'models' }];
    const run = await start(makeVisits({ warehouse: { parts } }), ADD_CAMPAIGN);
    const dir = join(run.folder, 'warehouse');
    const [tables, models] = run.first.repos[1].parts.map(({ branch }) => branch);
    const theirs = commitOn(dir, tables, { 'tables/README.md': 'Mine.\n' });

    const result = await run.revise({ drop: ['models/fct_visits.sql'] });

    expect(result.status).toBe('succeeded');
    expect(result.repos[0]).toEqual(run.first.repos[0]);
    expect(result.repos[1].parts).toMatchObject([{ branch: tables, commit: theirs }, { branch: models }]);
    expect(git(dir, 'diff', '--name-only', `${tables}...${models}`)).toBe('docs/visits.md\nmodels/stg_visits.sql');
    expect(git(dir, 'merge-base', tables, models)).toBe(theirs);
  });
});

describe('open and skipped sites', () => {
  test('are settled or drafted with no model, and stay open where code cannot', async () => {
    const files = { 'ci/load.py': `${LOADER}\n\n${LOADER.replace('pull', 'push')}`, 'ci/git.py': LOADER };
    const run = await start(makeLibrary({ files }));
    expect(run.first.sites.filter(({ outcome }) => outcome === 'open')).toMatchObject([
      { path: 'ci/git.py', reason: expect.stringContaining('It stands for 2 such files') },
    ]);
    expect(sitesOf(await run.revise({ skip: ['ci/git.py'] }), 'open')).toEqual(['ci/load.py']);

    const some = await run.revise({ take: ['ci/load.py:3'] });

    expect(run.show(some, 'dw/ci/load.py').match(/"shelf": row\["shelf"\],/g)).toHaveLength(1);
    expect(some.sites.filter(({ outcome }) => outcome === 'open')).toMatchObject([{ path: 'ci/load.py', line: 9 }]);

    const all = await run.revise({ take: ['ci/load.py:9'] });

    expect(all).toMatchObject({ status: 'succeeded', repos: [{ draft: false }] });
    expect(run.show(all, 'dw/ci/load.py').match(/"shelf": row\["shelf"\],/g)).toHaveLength(2);
    expect(all.lessons.map(({ rule }) => rule)).toEqual(['skip', 'take', 'take']);

    const logic = await run.revise({ take: ['models/busy.sql'] });

    expect([logic.status, sitesOf(logic, 'open')]).toEqual(['needs-attention', ['models/busy.sql']]);
    expect((await run.revise({ skip: ['models/busy.sql:1'] })).status).toBe('succeeded');
  });

  test('a model that would change its grain is skipped, and the verdict holds without it', async () => {
    const files = { 'models/per_branch.sql': "select branch, count(*) as n from {{ ref('long_loans') }} group by 1\n" };
    const run = await start(makeLibrary({ files }));
    expect(sitesOf(run.first, 'open')).toEqual(['models/per_branch.sql']);

    const result = await run.revise({ skip: ['models/per_branch.sql'] });

    expect(result).toMatchObject({ status: 'succeeded', repos: [{ commit: run.first.repos[0].commit }] });
    expect(result.evidence.every(({ outcome }) => outcome === 'passed')).toBe(true);
  });

  test('a table that only looks like the entity is drafted by the flow, and code in another repository by copying', async () => {
    const archive = LIBRARY['tables/loan.sql'].replace('raw.loan', 'cold.loan_archive');
    const file = makeLibrary({ files: { 'tables/archive.sql': archive } });
    makeRepo({ 'pull.py': LOADER }, join(file, '../app'));
    editWorkspace(file, ({ repos }) => repos.push({ name: 'app', url: 'app' }));
    const run = await start(file);
    expect(sitesOf(run.first, 'open').sort()).toEqual(['pull.py', 'tables/archive.sql']);

    const result = await run.revise({ take: ['tables/archive.sql', 'app/pull.py'] });

    expect(result).toMatchObject({ status: 'succeeded', repos: [{ branch: run.branch }, { branch: run.branch }] });
    expect(run.show(result, 'dw/tables/archive.sql')).toContain('shelf TEXT');
    expect(run.show(result, 'app/pull.py')).toContain('"shelf": row["shelf"],');
  });
});

describe('words', () => {
  test('go to the owner, who cannot bring back what was dropped, and stay open if nobody acts', async () => {
    const edit = (path, old, to) => call('replace', { path: `dw/${path}`, old, new: to });
    const refusals = [];
    function script(request) {
      const said = JSON.stringify(request.body);
      if (isReader(request))
        return [report('Fine.', said.includes('for good') ? [{ path: `dw/${LONG_LOANS}`, message: 'No shelf.' }] : [])];
      if (said.includes('Do nothing') || !said.includes('Upper-case')) return agreeable(request);
      if (request.results.some((text) => text.includes('a person dropped'))) {
        refusals.push(...request.results);
        return [edit(STAGING, '  shelf,', '  upper(shelf) as shelf,'), finish(request, () => true)];
      }
      return [
        edit(LONG_LOANS, '  days\n', '  days,\n  shelf\n'),
        edit('models/schema.yml', '  - name: long_loans\n', '  - name: long_loans\n    description: Long.\n'),
        call('replace', {
          path: 'dw/models/schema.yml',
          old: '- name: days',
          new: '- name: shelf\n      - name: days',
          line: 13,
        }),
      ];
    }
    const run = await start(makeLibrary({ files: { 'models/schema.yml': TWO_TABLES } }), ADD_SHELF, { script });
    await run.revise({ drop: [LONG_LOANS, 'models/schema.yml:12'] });

    const result = await run.revise({ text: 'Upper-case the shelf.' });

    expect(refusals.map((text) => text.includes('a person dropped'))).toEqual([true, false, true]);
    expect(result).toMatchObject({ status: 'succeeded', repos: [{ branch: run.branch }] });
    expect(run.show(result, `dw/${STAGING}`)).toContain('upper(shelf)');
    expect(run.show(result, `dw/${LONG_LOANS}`)).toBe(LIBRARY[LONG_LOANS]);
    expect(result.lessons).toContainEqual(expect.objectContaining({ rule: 'revision', text: 'Upper-case the shelf.' }));

    const unheeded = await run.revise({ text: 'Do nothing useful.' });

    expect(unheeded.status).toBe('needs-attention');
    expect(unheeded.sites.find(({ outcome }) => outcome === 'open').reason).toMatch(/Do nothing.*It was not made/);
  });
});

describe("a person's commit", () => {
  test('is built upon by resume and revise, and what it took out stays out', async () => {
    const run = await start(makeLibrary({ files: { 'models/schema.yml': TWO_TABLES } }));
    const schema = TWO_TABLES.replace('branch\n', 'branch\n      - name: shelf\n');
    const theirs = commitOn(run.dw, run.branch, {
      [LONG_LOANS]: LIBRARY[LONG_LOANS],
      'models/schema.yml': schema,
      [STAGING]: run.show(run.first, `dw/${STAGING}`).replace('  days\n', '  days,\n  days * 24 as hours\n'),
      'notes.md': 'Mine.\n',
    });

    const resumed = await run.resume();

    expect(resumed).toMatchObject({
      status: 'succeeded',
      verified: true,
      repos: [{ branch: run.branch, commit: theirs }],
    });
    expect(resumed.lessons.map(({ rule, path }) => `${rule} ${path}`)).toEqual([
      `drop ${LONG_LOANS}`,
      'drop models/schema.yml',
    ]);
    expect(resumed.warnings).toContainEqual(expect.stringMatching(/a person committed it.*gained hours/));
    expect(resumed.sites).toContainEqual(expect.objectContaining({ path: 'notes.md', basis: 'judgement' }));

    const revised = await run.revise({ drop: ['models/schema.yml', STAGING] });

    expect(revised.status).toBe('succeeded');
    expect(run.branches('dw')).toEqual([run.branch]);
    expect(git(run.dw, 'rev-parse', `${run.branch}^`)).toBe(theirs);
    expect(run.show(revised, `dw/${STAGING}`)).toBe(
      LIBRARY[STAGING].replace('  days\n', '  days,\n  days * 24 as hours\n'),
    );

    const base = commit(run.dw, { 'other.md': 'The base moves.\n' });
    expect((await run.run(ADD_SHELF)).repos).toMatchObject([{ branch: run.branch, base }]);
    expect(git(run.dw, 'log', '-1', '--format=%P', run.branch)).toBe(`${revised.repos[0].commit} ${base}`);
    expect(git(run.dw, 'diff', '--name-only', revised.repos[0].commit, run.branch)).toBe('other.md');
    git(run.dw, 'branch', '-D', run.branch);
    expect(run.changed(await run.run(ADD_SHELF))).toContain(`dw/${LONG_LOANS}`);
  });

  test('settles only the candidate that it edits, and is not cut in half by a drop', async () => {
    const run = await start(makeLibrary({ files: { 'ci/git.py': LOADER, 'ci/load.py': LOADER } }));
    const longLoans = run.show(run.first, `dw/${LONG_LOANS}`).replace('shelf,\n', 'shelf,\n  upper(shelf) as mark,\n');
    commitOn(run.dw, run.branch, { 'ci/git.py': `# Seen.\n${LOADER}`, [LONG_LOANS]: longLoans });

    await expect(run.revise({ drop: [LONG_LOANS] })).rejects.toThrow("a person's commit builds on the edit");
    expect(sitesOf(await run.resume(), 'open')).toEqual(['ci/load.py']);
  });

  test('that breaks a reference or a check is not taken as meant', async () => {
    const run = await start(makeLibrary());
    commitOn(run.dw, run.branch, { [STAGING]: LIBRARY[STAGING], 'models/x.sql': 'select 1 as BAD\n' });

    const result = await run.resume();

    expect(result.status).toBe('needs-attention');
    expect(result.review.findings).toContainEqual(expect.objectContaining({ rule: 'flow-broken' }));
    expect(result.checks).toMatchObject([{ outcome: 'failed' }]);
  });

  test('may be a rebase, and its branch may stay checked out', async () => {
    const run = await start(makeLibrary());
    const base = commit(run.dw, { 'models/new.sql': 'select 1 as one\n' });
    git(run.dw, 'rebase', '-q', 'main', run.branch);
    const theirs = git(run.dw, 'rev-parse', 'HEAD');

    const aside = await run.revise({ drop: [LONG_LOANS] });

    expect(aside).toMatchObject({ status: 'succeeded', repos: [{ branch: `${run.branch}-2`, base }] });
    expect(aside.warnings).toContainEqual(expect.stringContaining(`git merge --ff-only ${run.branch}-2`));
    expect([git(run.dw, 'rev-parse', 'HEAD'), git(run.dw, 'status', '--short')]).toEqual([theirs, '']);

    git(run.dw, 'merge', '--ff-only', `${run.branch}-2`);
    commit(run.dw, { 'notes.md': 'Mine.\n' });
    git(run.dw, 'switch', '-q', 'main');
    const home = await run.revise({ take: [LONG_LOANS] });

    expect(home).toMatchObject({ status: 'succeeded', warnings: run.first.warnings, repos: [{ branch: run.branch }] });
    expect(run.changed(home)).toEqual([`dw/${LONG_LOANS}`, `dw/${STAGING}`, 'dw/notes.md', 'dw/tables/loan.sql']);
  });
});

describe('a branch that a person moves', () => {
  const TWO_LOADERS = `${LOADER}\n\n${LOADER.replace('pull', 'push')}`;

  test('back behind a merge of the base takes out nothing that the base has gained', async () => {
    const run = await start(makeLibrary({ files: { 'ci/load.py': LOADER } }));
    const base = commit(run.dw, {
      'ci/load.py': `${LOADER}# From the base.\n`,
      [STAGING]: `${LIBRARY[STAGING]}-- So.\n`,
    });
    git(run.dw, 'rebase', '-q', 'main', run.branch);
    commit(run.dw, { 'notes.md': 'Mine.\n' });
    git(run.dw, 'switch', '-q', 'main');
    const later = commit(run.dw, { 'other.md': 'The base moves.\n' });
    await run.revise({ take: ['ci/load.py'] });
    git(run.dw, 'branch', '-f', run.branch, `${run.branch}^`);
    expect(git(run.dw, 'merge-base', later, run.branch)).toBe(base);

    const result = await run.resume();

    expect(run.changed(result)).toEqual([`dw/${LONG_LOANS}`, `dw/${STAGING}`, 'dw/notes.md', 'dw/tables/loan.sql']);
    expect(result.repos).toMatchObject([{ branch: run.branch, base: later }]);
  });

  test('onto a base that has changed a file leaves its site open, with a conflict or without', async () => {
    const run = await start(makeLibrary({ files: { 'ci/load.py': TWO_LOADERS } }));
    const withShelf = run.show(await run.revise({ take: ['ci/load.py:3'] }), 'dw/ci/load.py');
    commit(run.dw, { 'ci/load.py': `${TWO_LOADERS}# From the base.\n` });
    git(run.dw, 'rebase', '-q', 'main', run.branch);
    git(run.dw, 'switch', '-q', 'main');

    const rebased = await run.resume();

    expect([rebased.status, sitesOf(rebased, 'open')]).toEqual(['needs-attention', ['ci/load.py']]);

    const addAisle = (text) => `${text.replace('    }', '        "aisle": 1,\n    }')}# From the base.\n`;
    commit(run.dw, { 'ci/load.py': addAisle(TWO_LOADERS) });
    git(run.dw, 'switch', '-q', run.branch);
    expect(() => git(run.dw, 'merge', 'main')).toThrow();
    commit(run.dw, { 'ci/load.py': addAisle(withShelf) });
    git(run.dw, 'switch', '-q', 'main');

    expect(sitesOf(await run.resume(), 'open')).toEqual(['ci/load.py']);
  });

  test('back by a commit undoes a drop, a take or their own edit, and closes no site', async () => {
    const run = await start(makeLibrary({ files: { 'ci/load.py': TWO_LOADERS } }));
    function setBack() {
      git(run.dw, 'branch', '-f', run.branch, `${run.branch}^`);
      return run.resume();
    }

    await run.revise({ drop: [LONG_LOANS] });
    const undropped = await setBack();

    expect(undropped).toMatchObject({ lessons: [], repos: [{ commit: run.first.repos[0].commit }] });
    expect(undropped.sites).toEqual(run.first.sites);
    expect(run.changed(await run.revise({ drop: [LONG_LOANS] }))).not.toContain(`dw/${LONG_LOANS}`);

    commitOn(run.dw, run.branch, { 'ci/load.py': `# Seen.\n${TWO_LOADERS}` });
    expect((await run.resume()).status).toBe('succeeded');
    expect((await setBack()).status).toBe('needs-attention');

    await run.revise({ take: ['ci/load.py:3'] });
    const untaken = await setBack();

    expect(sitesOf(untaken, 'changed')).not.toContain('ci/load.py');
  });
});

describe('a gate', () => {
  test('that was rejected asks again, though its file is dropped', async () => {
    const run = await start(makeLibrary({ gates: [{ action: 'approve', reason: 'Audit', path: LONG_LOANS }] }));
    const { fieldwork, runId } = run;
    await fieldwork.approve(runId, { by: 'Ada' });
    const [{ branch, commit: first }] = (await fieldwork.wait(runId)).repos;
    await run.revise({ drop: [STAGING] });
    await fieldwork.reject(runId, { by: 'Ada' });
    await fieldwork.wait(runId);

    const result = await run.revise({ drop: [LONG_LOANS] });

    expect(result.waitingFor?.reasons).toEqual([`Audit (${LONG_LOANS}), after revision 2`]);
    expect(git(run.dw, 'rev-parse', branch)).toBe(first);
    await fieldwork.approve(runId, { by: 'Ada' });
    expect(run.changed(await fieldwork.wait(runId))).toEqual(['dw/tables/loan.sql']);
  });

  test("on a migration's plan asks again for a revision", async () => {
    const reader = "select loan_id from {{ ref('long_loans') }}\n";
    const files = { 'models/fresh.sql': 'select loan_id, branch from raw.loan\n', 'models/ids.sql': reader };
    const run = await start(makeLibrary({ files }), {
      template: 'pipeline-migration',
      from: 'long_loans',
      to: 'fresh',
    });
    await run.fieldwork.approve(run.runId, { by: 'Ada' });
    await run.fieldwork.wait(run.runId);

    const { waitingFor } = await run.revise({ drop: ['models/ids.sql'] });

    expect(waitingFor?.reasons).toEqual([`${run.first.waitingFor.reasons[0]}, after revision 1`]);
  });

  test('asks again for each revision, and a commit that is made meanwhile is taken in and checked', async () => {
    const run = await start(makeLibrary({ gates: [{ action: 'approve', reason: 'Audit' }] }));
    const { fieldwork, runId } = run;
    await expect(run.revise({ drop: [LONG_LOANS] })).rejects.toThrow(`fieldwork approve ${runId}`);
    await fieldwork.approve(runId, { by: 'Ada' });
    const [{ branch, commit: first }] = (await fieldwork.wait(runId)).repos;

    expect((await run.revise({ drop: [LONG_LOANS] })).waitingFor.reasons).toEqual(['Audit, after revision 1']);
    await fieldwork.reject(runId, { by: 'Ada' });
    expect(await fieldwork.wait(runId)).toMatchObject({ status: 'blocked', repos: [] });
    expect(git(run.dw, 'rev-parse', branch)).toBe(first);

    expect((await run.resume()).status).toBe('waiting');
    const theirs = commitOn(run.dw, branch, { 'models/x.sql': 'select 1 as BAD\n' });
    await fieldwork.approve(runId, { by: 'Ada' });
    const result = await fieldwork.wait(runId);

    expect(result).toMatchObject({ status: 'needs-attention', checks: [{ outcome: 'failed' }], repos: [{ branch }] });
    expect(git(run.dw, 'rev-parse', `${branch}^`)).toBe(theirs);
    expect(run.changed(result)).not.toContain(`dw/${LONG_LOANS}`);
  });
});

describe('a revision that cannot be made', () => {
  test('says why, and leaves the run as it was', async () => {
    const file = makeLibrary({ files: { 'secret/load.py': LOADER }, repo: { protect: ['secret/**'] } });
    const run = await start(file);
    const refusals = [
      [{}, /says nothing/],
      [{ dorp: ['a'] }, /Did you mean "drop"/],
      [{ text: 'Shorter, please.' }, /Words need a model/],
      [{ drop: ['models/long_loan.sql'] }, /no file of that name has an edit. Did you mean "models\/long_loans.sql"/],
      [{ drop: ['long_loans.sql'] }, /Did you mean "dw\/models\/long_loans.sql"/],
      [{ drop: [LONG_LOANS, `${STAGING}:9`] }, /no edit at that line.*are at 4\./],
      [{ skip: [STAGING] }, /no file of that name has an open site. These have: dw\/secret\/load.py/],
      [{ skip: ['secret/load.py:1'] }, /no site is open at that line. The file's are at 3/],
      [{ take: ['models/busy.sql:7'] }, /no site is skipped or open at that line. The file's are at 1/],
      [{ take: ['secret/load.py'] }, /It is protected/],
      [{ take: ['secret/load.py'], skip: ['secret'] }, /asks the opposite/],
    ];
    for (const [revision, message] of refusals) {
      await expect(run.revise(revision)).rejects.toMatchObject({
        name: 'BadInput',
        message: expect.stringMatching(message),
      });
    }
    expect(await run.fieldwork.status(run.runId)).toEqual(run.first);

    const refuse = async (request, options) =>
      run.fieldwork.revise((await run.run(request, options)).runId, { drop: [STAGING] });
    await expect(refuse(ADD_SHELF, { dryRun: true })).rejects.toThrow('was a dry run');
    await expect(refuse({ template: 'impact-report', entity: 'loan', field: 'days' })).rejects.toThrow('is a report');
    await expect(refuse({ ...ADD_SHELF, fields: undefined })).rejects.toThrow('waits for answers');
    await expect(refuse({ ...ADD_SHELF, fields: ['days'] })).rejects.toThrow('nothing to revise');
    await expect(run.fieldwork.revise('none', { drop: [STAGING] })).rejects.toThrow('There is no run "none"');

    const alone = await connect({ env: ownQueue(), workerSeconds: 0.2 });
    await expect(alone.revise(run.runId, { drop: [STAGING] })).rejects.toMatchObject({ name: 'Unavailable' });
    await alone.close();

    git(run.dw, 'merge', '-q', '--squash', run.branch);
    git(run.dw, 'commit', '-q', '-m', 'Squashed');
    git(run.dw, 'branch', '-q', '-D', run.branch);
    await expect(run.revise({ drop: [STAGING] })).rejects.toThrow(
      'is merged. Ask for the further change in a new request',
    );
    rmSync(join(run.folder, '.fieldwork/store', run.runId), { recursive: true });
    await expect(run.revise({ drop: [STAGING] })).rejects.toThrow('If it was pruned, start the request again');
  });

  test('in a repository that is merged can still be made in one that is not', async () => {
    const run = await start(makeVisits(), ADD_CAMPAIGN);
    git(join(run.folder, 'tracker'), 'merge', '--ff-only', run.branch);

    await expect(run.revise({ drop: ['src/visits.py'] })).rejects.toThrow('the change to tracker is merged');
    const result = await run.revise({ drop: ['docs/visits.md'] });

    expect(result).toMatchObject({ status: 'succeeded', repos: [run.first.repos[0], { name: 'warehouse' }] });
    expect(run.changed(result)).not.toContain('warehouse/docs/visits.md');
  });
});

test('the same request keeps a drop, though its client names no checkpoint, or one from before', async () => {
  const run = await start(makeLibrary());
  const { repos } = await run.revise({ drop: [LONG_LOANS] });
  const options = { taskQueue: run.env.FIELDWORK_TASK_QUEUE, workflowId: run.runId };
  const execute = (more) =>
    run.fieldwork.temporal.workflow.execute('fieldOnboarding', {
      ...options,
      args: [{ workspace: run.workspace, request: ADD_SHELF, ...more }],
    });

  expect((await execute({})).repos).toEqual(repos);
  expect((await execute({ previous: run.first.checkpoint })).repos).toEqual(repos);
  await expect(execute({ request: { ...ADD_SHELF, fields: ['aisle'] } })).rejects.toMatchObject({
    cause: { message: expect.stringContaining('belongs to another request') },
  });
  expect((await run.run(ADD_SHELF)).repos).toEqual(repos);
});

test('a plain Temporal client revises a run, on workers that share only a remote store', async () => {
  const file = makeLibrary();
  const remote = join(file, '../store.git');
  git(join(file, '..'), 'init', '-q', '--bare', remote);
  editWorkspace(file, (workspace) => Object.assign(workspace, { store: remote }));
  const run = await start(file);
  const { workflow } = run.fieldwork.temporal;
  const options = { taskQueue: run.env.FIELDWORK_TASK_QUEUE, workflowId: `revise-${run.runId}` };
  async function revise(revision) {
    for (const folder of ['store', 'repos']) rmSync(join(run.folder, '.fieldwork', folder), { recursive: true });
    const { runId } = await workflow.execute('revise', { ...options, args: [{ runId: run.runId, ...revision }] });
    return workflow.getHandle(runId).result();
  }
  commitOn(run.dw, run.branch, { 'notes.md': 'Mine.\n' });
  const other = { workspace: run.workspace, request: { ...ADD_SHELF, fields: ['aisle'] } };
  await expect(
    workflow.execute('fieldOnboarding', { ...options, workflowId: run.runId, args: [other] }),
  ).rejects.toThrow();

  expect(run.changed(await revise({ drop: LONG_LOANS }))).toEqual([
    `dw/${STAGING}`,
    'dw/notes.md',
    'dw/tables/loan.sql',
  ]);
  expect(run.changed(await revise({ take: [LONG_LOANS] }))).toContain(`dw/${LONG_LOANS}`);
  await expect(revise({ drop: ['nothing'] })).rejects.toMatchObject({ cause: { type: 'BadInput' } });
});
