import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { commitText, git } from '../pipeline.mjs';
import { makeProject } from '../quality/project.mjs';
import { makeRandom } from '../quality/random.mjs';
import { makeCases } from '../quality/requests.mjs';
import { withWarehouse } from '../quality/warehouse.mjs';
import { withServer, withService } from '../service.mjs';
import { row } from '../table.mjs';

const KINDS = {
  add: 'add a field',
  rename: 'rename a column',
  remove: 'remove a column',
  impact: 'report what a change would break',
  review: "review someone's branch",
};

const commit = (dir, files, branch) => {
  const text = commitText(Object.entries(files), branch && 'from refs/heads/main^0\n');
  git(dir, ['fast-import', '--quiet'], branch ? text.replace('refs/heads/main', `refs/heads/${branch}`) : text);
};

function makeWorkspace(folder, seed) {
  const [name, project] = [`project-${seed}`, makeProject(seed)];
  const [dir, file] = [join(folder, name, 'warehouse'), join(folder, name, 'fieldwork.yaml')];
  git('.', ['init', '--quiet', '--bare', '--initial-branch=main', dir]);
  commit(dir, project.files);
  writeFileSync(file, stringify({ name, repos: [{ name: 'warehouse', url: 'warehouse', dialect: 'duckdb' }] }));
  return { seed, name, project, dir, file };
}

function readBranch({ dir, project }, { base, commit }) {
  const paths = git(dir, ['diff', '--name-only', base, commit]).split('\n');
  return {
    ...project.files,
    ...Object.fromEntries(paths.map((path) => [path, git(dir, ['show', `${commit}:${path}`])])),
  };
}

async function markProject(workspace, fieldwork, build) {
  const { seed, name, project, dir } = workspace;
  const marks = [];
  for (const { kind, request, branch, judge } of await makeCases(project, makeRandom(`requests/${seed}`), build)) {
    if (branch) commit(dir, branch, request.branch);
    const { runId } = await fieldwork.start({ workspace: name, request, unattended: true, key: randomUUID() });
    const result = await fieldwork.temporal.workflow.result(runId);
    const { mark, why } = await judge(result, result.repos[0] && readBranch(workspace, result.repos[0]));
    if (mark !== 'right') console.error(`Seed ${seed}, ${mark}: ${JSON.stringify(request)} ${why}`);
    marks.push({ kind, mark });
  }
  return marks;
}

/** Each project has a seed of its own, from `seed` on, so one can be run again alone. */
export async function measure(folder, { seed = 2000, projects = 30 }) {
  const workspaces = Array.from({ length: Number(projects) }, (_, index) =>
    makeWorkspace(folder, Number(seed) + index),
  );
  const marks = [];
  await withServer(folder, (address) =>
    withService({ address, pipeline: { file: workspaces.map(({ file }) => file) } }, ({ fieldwork }) =>
      withWarehouse(join(folder, 'dbt'), async (build) => {
        for (const workspace of workspaces) marks.push(...(await markProject(workspace, fieldwork, build)));
      }),
    ),
  );
  const count = (label, some) =>
    row(
      'quality',
      label,
      some.length,
      ...['right', 'honest', 'wrong'].map((each) => some.filter(({ mark }) => mark === each).length),
    );
  return [
    ...Object.entries(KINDS).map(([each, label]) =>
      count(
        label,
        marks.filter(({ kind }) => kind === each),
      ),
    ),
    count('all requests', marks),
  ];
}
