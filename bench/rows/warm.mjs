import { randomUUID } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { bundleBare } from '../bare/bundle.mjs';
import { requestFor } from '../entities.mjs';
import { historyOf } from '../histories.mjs';
import { sideBySide, sum } from '../measure.mjs';
import { editor } from '../model.mjs';
import { makePipeline } from '../pipeline.mjs';
import { forkWorker, withServer, withService } from '../service.mjs';
import { amount, percent, ratio, row } from '../table.mjs';
import { inputTokens, repeatedTokens } from '../tokens.mjs';

const shapeOf = ({ steps }) => steps.map((children) => children?.map(shapeOf) ?? null);

function bytesUnder(folder) {
  const entries = readdirSync(folder, { recursive: true }).map((path) => statSync(join(folder, path)));
  return sum(entries.filter((entry) => entry.isFile()).map(({ size }) => size));
}

/** Runs, each followed by a bare workflow of its shape. Both are timed by the server, from their start to their close. */
function compare(address, folder, script) {
  const pipeline = makePipeline(folder, { entities: 10 });
  const home = join(folder, '.fieldwork');
  return withService({ address, pipeline, script }, ({ run, worker, fieldwork: { temporal } }) => {
    let history;
    let stored = 0;

    async function realRun() {
      const atStart = await worker.usage();
      const { result, requests } = await run(requestFor(pipeline.addEntity()));
      const atEnd = await worker.usage();
      const processes = atEnd.processes - atStart.processes;
      history = await historyOf(temporal, result.runId);
      const before = stored;
      stored = bytesUnder(home);
      const sent = { calls: requests.length, tokens: inputTokens(requests), repeated: repeatedTokens(requests) };
      return { ms: history.ms, ...history.totals, processes, stored: stored - before, ...sent };
    }

    async function bareRun() {
      const workflowId = randomUUID();
      await temporal.workflow.execute('bare', { workflowId, taskQueue: 'bare', args: [shapeOf(history)] });
      return { ms: (await historyOf(temporal, workflowId)).ms };
    }

    return sideBySide({ turns: 7, warmUps: 3 }, realRun, bareRun);
  });
}

const against = (what, [run, bare], atMost) =>
  ratio({
    what,
    against: 'a bare workflow with as many activities and children',
    ours: run.ms,
    theirs: bare.ms,
    unit: 'ms',
    atMost,
  });

const FACTS = {
  activities: (run) => amount(run.activities),
  'child workflows': (run) => amount(run.children),
  'git commands': (run) => amount(run.processes),
  'history size': (run) => amount(run.bytes / 1000, 'KB'),
  'added to the store': (run) => amount(run.stored / 1000, 'KB'),
  'model calls': (run) => amount(run.calls),
  'input tokens': (run) => amount(run.tokens),
  "input that repeats the previous request's prefix": (run) => (run.tokens ? percent(run.repeated / run.tokens) : ''),
};

export function measure(folder) {
  return withServer(folder, async (address) => {
    const bareWorker = await forkWorker('./bare/worker.mjs', [address, await bundleBare(folder)]);
    try {
      const plain = await compare(address, join(folder, 'plain'));
      const modelled = await compare(address, join(folder, 'modelled'), editor());
      return [
        against('a run on a warm worker, with a model', modelled, 2),
        against('a run on a warm worker, with no model', plain, 3),
        ...Object.entries(FACTS).map(([name, show]) => row('run', name, show(plain[0]), show(modelled[0]))),
      ];
    } finally {
      await bareWorker.stop();
    }
  });
}
