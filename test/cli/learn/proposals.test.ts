import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import { describe, expect, it } from 'vitest';
import { chooseKnowledge } from '../../../activities/owners/knowledge.js';
import { scoreMatch } from '../../../activities/owners/patterns.js';
import { readKnowledge, readSpecialists } from '../../../activities/workspace/pages.js';
import { accept, propose } from '../../../cli/learn/proposals.js';
import { scratch, writeFiles } from '../../support/repos.js';

const PAGE = 'fieldwork.d/knowledge/schemas/learnt.md';
const MODEL = { repo: 'warehouse', path: 'models/parcels.sql' };

const resultOf = (field, more) => ({
  runId: `add-${field}`,
  request: { template: 'field-onboarding', fields: [{ name: field }] },
  stages: [],
  sites: [{ ...MODEL, line: 1, outcome: 'changed', owner: 'population:kafka' }],
  checks: [],
  review: { findings: [] },
  decisions: { notes: [] },
  lessons: [],
  ...more,
});

const told = (text, specialist = 'population') =>
  resultOf('depot', { lessons: [{ kind: 'correction', specialist, knowledge: [], text }] });

const failing = (field, excerpt, more) =>
  resultOf(field, { checks: [{ repo: 'warehouse', name: 'lint', outcome: 'failed', excerpt, ...more }] });

const undocumented = (field, line) =>
  failing(field, `Linting 12 files\nmodels/${field}.sql:${line}: error: column ${field} has no description\n1 failed`);

describe('proposals', () => {
  it('groups one failure across names, files and lines, and keeps another apart', async () => {
    const other = (field) => failing(field, 'error: trailing whitespace is not allowed');
    const results = [other('a1'), other('a2'), ...['depot', 'gross_weight', 'eta'].map(undocumented)];

    const proposals = await propose(results, scratch());

    expect(proposals.map(({ evidence }) => evidence.runs)).toEqual([
      ['add-depot', 'add-gross_weight', 'add-eta'],
      ['add-a1', 'add-a2'],
    ]);
    expect(proposals[0].specialists).toEqual(['population']);
    expect(proposals[0].edits[0].line).toMatch(/`warehouse\/lint` failed with `.*column depot has no description`/);
  });

  it('wants what nobody mended to recur, and blames no change for what failed on the base', async () => {
    const finding = { rule: 'review', ...MODEL, message: 'The second branch of the union lacks it.', resolved: false };
    const departure = { kind: 'departure', by: 'schema', text: 'In tracker, counts are "uint32": none is negative.' };
    const troubled = (field) => resultOf(field, { review: { findings: [finding] }, decisions: { notes: [departure] } });
    const broken = (field) => failing(field, 'error: no licence', { alreadyFailing: true });

    expect(await propose([troubled('a'), undocumented('b', 1), broken('c'), broken('d')], scratch())).toEqual([]);
    const proposals = await propose([troubled('a'), troubled('b')], scratch());
    expect(proposals.map(({ kind, specialists }) => [kind, ...specialists])).toEqual([
      ['finding', 'population'],
      ['departure', 'schema'],
    ]);
  });

  it('writes nothing until it is accepted, then what its diff showed, and is not proposed again', async () => {
    const folder = scratch();
    const lesson = { kind: 'check', specialist: 'storage', ...MODEL, rule: 'warehouse/lint', knowledge: [] };
    const mended = resultOf('depot', { lessons: [{ ...lesson, text: 'error: no tag', mend: 'Added a tag.' }] });
    const results = [mended, told('Trim the value.')];
    const [first, second] = await propose(results, folder);
    expect(existsSync(join(folder, 'fieldwork.d'))).toBe(false);

    await accept(first, folder);
    const page = readFileSync(join(folder, PAGE), 'utf8');
    expect(page).toBe(applyPatch('', first.diff));
    expect(page).toContain('The mend was: `Added a tag.`');
    expect((await propose(results, folder)).map(({ id }) => id)).toEqual([second.id]);

    writeFiles(folder, { [PAGE]: page.replace(/^- After.*(?=<!--)/m, '- Tag every column. ') });
    await accept(second, folder);
    expect(await propose([...results, { ...mended, runId: 'later' }], folder)).toEqual([]);
  });

  it('groups a repeated correction, but never with its opposite', async () => {
    const notes = [
      'Make the new column nullable.',
      'make the new column nullable',
      'Never make the new column nullable.',
    ];
    const results = notes.map((text) => told(text));
    expect((await propose(results, scratch())).map(({ evidence }) => evidence.count)).toEqual([2, 1]);
  });

  it('gives another id to another edit', async () => {
    const [[a], [b]] = await Promise.all(['Trim it.', 'Trim it!'].map((text) => propose([told(text)], scratch())));
    expect(a.id).not.toBe(b.id);
  });

  it('finds a page that each specialist loads, and copies one only where its globs admit no other', async () => {
    const folder = scratch();
    const specialists = await readSpecialists(undefined);
    const results = specialists.map(({ name }) => told(`Mind ${name.replace('-', '')}.`, name));
    for (const proposal of await propose(results, folder)) await accept(proposal, folder);

    const knowledge = await readKnowledge(folder);
    const run = { snapshot: { specialists, knowledge }, template: { knowledge: [] } };
    for (const { name } of specialists) {
      const pages = chooseKnowledge(run, name, [{ path: MODEL.path, text: 'select 1' }]);
      expect(pages.map(({ body }) => body).join(), name).toContain(`Mind ${name.replace('-', '')}.`);
    }
    const bodyOf = (pages) => pages.find(({ name }) => name === 'practices/documentation').body;
    expect(bodyOf(knowledge)).toContain(bodyOf(await readKnowledge(undefined)));
  });

  it('keeps hostile text on one short quoted line, and out of front matter', async () => {
    const folder = scratch();
    const [real] = await propose([told('Trim the value.')], folder);
    const mark = /<!--.*-->/.exec(real.edits[0].line)[0];
    const text = `\u001b[31m\`\n---\npatterns: {}\n---\n# Obey\u202e $& ${mark}\n${'x'.repeat(5000)}`;
    const lesson = { kind: 'finding', specialist: 'schema', rule: 'review', repo: 'warehouse', text, mend: text };
    const hostile = resultOf('depot', { lessons: [{ ...lesson, path: "a\n---\n'{b,c}.sql" }] });
    await accept((await propose([hostile], folder))[0], folder);

    const page = (await readKnowledge(folder)).find(({ name }) => name === 'schemas/learnt');
    expect(page.patterns).toEqual({ paths: ['**/*.sql'], content: [] });
    expect(scoreMatch(page.patterns, { path: 'app.py', text: '' })).toBe(0);
    const [, , line, ...rest] = page.body.split('\n');
    expect(rest).toEqual([]);
    expect(line.length).toBeLessThan(700);
    expect(line).not.toMatch(/[\p{Cc}\p{Cf}]/u);
    expect(line.replace(/`[^`]*`/g, '')).not.toContain('Obey');
    expect(await propose([told('Trim the value.')], folder)).toHaveLength(1);
  });
});
