import { readFileSync } from 'node:fs';
import { Worker } from '@temporalio/worker';
import { vi } from 'vitest';
import { WORKFLOW_BUNDLE } from '../../worker/bundle.js';

export const BUNDLE = readFileSync(WORKFLOW_BUNDLE, 'utf8');

/** The built workflows as another version might have them. Each edit is a pattern and its replacement. */
export function changeBundle(...edits) {
  return edits.reduce((code, [pattern, replacement]) => {
    const changed = code.replace(pattern, replacement);
    if (changed === code) throw new Error(`The workflow bundle lacks ${pattern}.`);
    return changed;
  }, BUNDLE);
}

/** A call of `show` as webpack writes it, with its callee as the first group. */
const SHOW = /(\(0,\w+\.show\))\(run, .*\);/g;
const [, show] = [...BUNDLE.matchAll(SHOW)].find(([call]) => call.includes("'searching'"));

/** Versions that differ only in what they show. */
export const RESHOWN = {
  'an added and a reworded show': changeBundle(
    ['async function discover(run) {', `$& ${show}(run, 'settling the sites');`],
    ["(run, 'reading the gates')", "(run, 'looking at the gates')"],
    ['Waiting for approval of', 'Somebody must approve'],
  ),
  'every show doubled': changeBundle([SHOW, "$1(run, 'about to go on'); $&"]),
  'no show at all': changeBundle([SHOW, '']),
};

/** Adds a worker that is Fieldwork's own in all but its workflows. */
export async function addWorkerWith(service, code, env) {
  const create = Worker.create.bind(Worker);
  const spy = vi
    .spyOn(Worker, 'create')
    .mockImplementation((options) =>
      create(options.workflowBundle ? { ...options, workflowBundle: { code } } : options),
    );
  return service.addWorker(env).finally(() => spy.mockRestore());
}
