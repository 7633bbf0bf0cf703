import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { openWorkspace, readTemplates } from '../../../activities/workspace/index.js';
import { readCases, selectCases } from '../../../cli/eval/cases.js';
import { cloneStart, findStarts, openHistories } from '../../../cli/eval/history.js';
import { buildReplaySettings, writeWorkspace } from '../../../cli/eval/workspace.js';
import { TEMPLATES } from '../../../workflows/templates/index.js';
import { commit, git, scratch, writeFiles } from '../../support/repos.js';
import { makeVisits } from '../../support/visits.js';

const REQUEST = 'request: add campaign to visits like referrer';
const templates = await readTemplates(undefined, TEMPLATES);

function read(text) {
  const folder = scratch();
  writeFiles(folder, { 'cases.yaml': text });
  return readCases(join(folder, 'cases.yaml'), templates);
}

describe('a file of cases', () => {
  it('keeps a commit that looks like a number, and reads a sentence', async () => {
    const cases = await read(`- { commit: 0123456, ${REQUEST} }\n- { commits: { a: [12e4567, abc] }, ${REQUEST} }`);
    expect(cases.map(({ name }) => name)).toEqual(['0123456', '12e4567']);
    expect(cases[1].request).toMatchObject({ template: 'field-onboarding', like: 'referrer' });
    expect(selectCases(cases, ['12e4567'])).toEqual([cases[1]]);
    expect(() => selectCases(cases, ['12e456'])).toThrow('Did you mean "12e4567"?');
  });

  it.each([
    ['', /cases.yaml:1: is not a list/],
    [`- ${REQUEST}`, /:1: \[0\]: needs either "commit" or "commits"/],
    [`- commit: a\n  ${REQUEST}\n  ignor: x`, /:3: \[0\]: unknown key "ignor". Did you mean "ignore"/],
    [`- commit: --all\n  ${REQUEST}`, /:1: \[0\].commit: is not a commit/],
    ['- commit: a\n  request: { template: field-onboarding, entity: visits }', /:2: \[0\].request: fields: is missing/],
    ['- commit: a\n  request: make it so', /:2: \[0\].request: the sentence/],
    [`- { commit: a, ${REQUEST} }\n- { commit: a, ${REQUEST} }`, /:2: \[1\].name: "a" is used twice/],
  ])('refuses %j by file, line and key', async (text, message) => {
    await expect(read(text)).rejects.toMatchObject({ name: 'BadInput', message: expect.stringMatching(message) });
  });
});

describe('where a replay starts', () => {
  it('is before all that people did, in a clone that holds nothing later', async () => {
    const opened = await openWorkspace(makeVisits());
    const [tracker, warehouse] = ['tracker', 'warehouse'].map((name) => join(opened.folder, name));
    const roots = [tracker, warehouse].map((dir) => git(dir, 'rev-parse', 'HEAD'));
    const [first, second] = [commit(tracker, { a: '1' }), commit(tracker, { b: '1' })];
    vi.stubEnv('GIT_COMMITTER_DATE', '2099-01-01T00:00:00Z');
    commit(warehouse, { later: '1' });
    vi.unstubAllEnvs();
    opened.workspace.repos[0].url = `file://${tracker}`;
    const histories = await openHistories(opened, scratch());
    const starting = async (commits) => findStarts((await read(`- { ${commits}, ${REQUEST} }`))[0], histories);

    const starts = await starting(`commits: { tracker: [${second}, ${first}] }`);
    expect(starts.map((start) => start.commit)).toEqual(roots);
    const clone = join(scratch(), 'clone');
    await cloneStart(starts[0], clone);
    expect(git(clone, 'rev-parse', 'main')).toBe(roots[0]);
    expect(git(clone, 'cat-file', '--batch-all-objects', '--batch-check')).not.toContain(first);

    await expect(starting('commit: abcdef0')).rejects.toThrow('[0].commit: there is no commit abcdef0');
    await expect(starting(`commit: ${roots[0]}`)).rejects.toThrow('has no parent');
    await expect(starting('commit: main')).rejects.toThrow('several repositories');
    await expect(starting(`commits: { traker: ${first} }`)).rejects.toThrow('Did you mean "tracker"?');
  });

  it('has no forge, gate or store, and commands only when asked', async () => {
    const file = makeVisits({
      tracker: { forge: 'github', checks: [{ name: 'lint', run: 'sh lint.sh', files: ['certs'] }] },
      warehouse: { generate: [{ run: 'make', inputs: 'a', outputs: 'b' }] },
      gates: [{ action: 'block' }],
      incidents: 'false',
      store: 'shared.git',
      proof: 'sh prove.sh tracker',
      commands: { monitor: 'false', parity: 'true' },
      beside: { 'prove.sh': '', 'samples.py': '', '.env': '', 'fieldwork.d/knowledge/own.md': '' },
    });
    const opened = await openWorkspace(file);
    const [bare, full] = [false, true].map((withCommands) => buildReplaySettings(opened, templates, withCommands));
    expect(JSON.stringify(bare)).not.toContain('"run"');
    expect(bare.repos[0].protect).toContain('lint.sh');
    expect(JSON.stringify([bare, full])).not.toMatch(/"(forge|action|incidents|store|monitor)"/);
    expect(full.repos[0].checks[0].files).toEqual([join(opened.folder, 'certs')]);

    const folder = scratch();
    await writeWorkspace(folder, full, [], opened);
    const paths = ['prove.sh', 'samples.py', 'fieldwork.d/knowledge/own.md', '.env', 'tracker'];
    expect(paths.filter((path) => existsSync(join(folder, path)))).toEqual(paths.slice(0, 3));
  });
});
