/** A dbt project with branches to review. */
import { commit, git, makeRepo, scratch } from './repos.js';

export const STAGING = 'models/stg_loans.sql';
export const stage = (...items) => ({ [STAGING]: `select\n  ${items.join(',\n  ')}\nfrom raw.loans\n` });

export function makeBranch(dir, name, files) {
  git(dir, 'switch', '-qc', name, 'main');
  commit(dir, files);
  git(dir, 'switch', '-q', 'main');
}

/** `trim` removes a column that is read, and `fee` adds one. Since they began, `main` has gained a column and its reader. */
export function makeLibrary(dir = scratch()) {
  makeRepo(
    {
      'dbt_project.yml': 'name: library\n',
      ...stage('loan_id', 'branch', 'days'),
      'models/long_loans.sql':
        "select\n  loan_id,\n  branch as home_branch\nfrom {{ ref('stg_loans') }}\nwhere days > 9\n",
      'models/busy.sql': "select count(*) as n from {{ ref('long_loans') }} where home_branch = 'x'\n",
      'models/fines.sql': 'select id from raw.fines\n',
    },
    dir,
  );
  makeBranch(dir, 'trim', stage('loan_id', 'days'));
  makeBranch(dir, 'fee', stage('loan_id', 'branch', 'days', 'fee'));
  commit(dir, { 'models/fines.sql': 'select id, cents from raw.fines\n' });
  commit(dir, { 'models/owed.sql': "select sum(cents) as cents from {{ ref('fines') }}\n" });
  return dir;
}

/** One commit of an origin and nothing else, as `actions/checkout` leaves it. */
export function checkOutAlone(url, ref, dir = scratch(), settings = {}) {
  git('.', 'init', '-q', dir);
  git(dir, 'remote', 'add', 'origin', url);
  for (const setting of Object.entries(settings)) git(dir, 'config', ...setting);
  git(dir, 'fetch', '-q', '--no-tags', '--depth=1', 'origin', `+${ref}:refs/remotes/pull/1/merge`);
  git(dir, 'checkout', '-q', '--detach', 'refs/remotes/pull/1/merge');
  return dir;
}

/** The merge of a branch into `main`, which a forge makes for a pull request. */
export function makeMerge(dir, branch) {
  const tree = git(dir, 'merge-tree', '--write-tree', 'main', branch);
  return git(dir, 'commit-tree', tree, '-p', 'main', '-p', branch, '-m', 'Merge');
}

export function checkOutMerge(origin, branch, dir = scratch()) {
  git(origin, 'update-ref', 'refs/pull/1/merge', makeMerge(origin, branch));
  return checkOutAlone(origin, 'refs/pull/1/merge', dir);
}
