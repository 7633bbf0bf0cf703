import { expect, it } from 'vitest';
import { buildReplaySettings, writeWorkspace } from '../../../cli/eval/workspace.js';
import { workspace } from '../../../contracts/workspace.js';
import { scratch } from '../../support/repos.js';

const opened = {
  folder: scratch(),
  file: 'fieldwork.yaml',
  workspace: workspace.parse({
    name: 'shop',
    specialists: 'all',
    order: ['warehouse/tables', 'service', 'warehouse'],
    outside: [{ name: 'boards', reads: ['warehouse', 'service'] }],
    repos: [
      { name: 'service', url: 'service' },
      {
        name: 'warehouse',
        url: 'warehouse',
        checks: [{ name: 'lint', run: 'true' }],
        parts: [{ name: 'tables', paths: 'ddl/**', checks: 'lint', deployed: 'person' }],
        changelog: { path: 'CHANGELOG.md', entry: '- {title} ({ticket})' },
      },
    ],
  }),
};

it('a replay has the keys that decide who edits, what is edited and what is checked', () => {
  const { specialists, order, outside, repos } = buildReplaySettings(opened, [], true);
  expect({ specialists, order, outside }).toEqual({
    specialists: 'all',
    order: opened.workspace.order,
    outside: opened.workspace.outside,
  });
  expect(repos[1].parts).toEqual([{ name: 'tables', paths: ['ddl/**'], checks: ['lint'] }]);
  expect(repos[1].changelog).toMatchObject({ path: 'CHANGELOG.md', entry: { default: '- {title} ({run})' } });
});

it('a case with no checks, in only some repositories, still has a workspace that opens', async () => {
  const starts = [{ history: { repo: 'warehouse', base: { branch: 'main' } } }];
  const written = await writeWorkspace(`${scratch()}/case-1`, buildReplaySettings(opened, [], false), starts, opened);
  expect(workspace.parse(written)).toMatchObject({
    order: ['warehouse/tables', 'warehouse'],
    outside: [{ reads: ['warehouse'] }],
  });
});
