import { join } from 'node:path';
import { stringify } from 'yaml';
import { commit, git, makeRepo, scratch, writeFiles } from './repos.js';

export const STAGING = 'models/stg_desk__loan.sql';
export const LONG_LOANS = 'models/long_loans.sql';

/** A small dbt project, in which `branch` passes through two models. */
export const LIBRARY = {
  'dbt_project.yml': 'name: library\n',
  'tables/loan.sql': 'CREATE TABLE raw.loan (\n  loan_id INTEGER,\n  branch TEXT,\n  days INTEGER\n);\n',
  [STAGING]: 'select\n  loan_id,\n  branch,\n  days\nfrom raw.loan\n',
  [LONG_LOANS]: "select\n  loan_id,\n  branch,\n  days\nfrom {{ ref('stg_desk__loan') }}\nwhere days > 9\n",
  'models/busy.sql': "select count(*) as n from {{ ref('long_loans') }} where branch = 'x'\n",
};

export const ADD_SHELF = {
  template: 'field-onboarding',
  entity: 'loan',
  like: 'branch',
  fields: [{ name: 'shelf', type: 'string' }],
};

/** Lays it out as the repository `dw`, with more `files` and the settings `repo`. Gives the workspace file. */
export function makeLibrary({ files, repo, ...settings } = {}) {
  const folder = scratch();
  makeRepo({ ...LIBRARY, ...files }, join(folder, 'dw'));
  const repos = [{ name: 'dw', url: 'dw', checks: [{ name: 'lint', run: '! grep -rq BAD models' }], ...repo }];
  writeFiles(folder, { 'fieldwork.yaml': stringify({ name: 'library', repos, ...settings }) });
  return join(folder, 'fieldwork.yaml');
}

/** A person's commit on a branch, after which they go back to `main`. */
export function commitOn(dir, branch, files) {
  git(dir, 'switch', '-q', branch);
  const id = commit(dir, files, 'By hand');
  git(dir, 'switch', '-q', 'main');
  return id;
}
