import { call } from '../../test/support/endpoint.js';
import { agreeable } from '../../test/support/scripts.js';
import { requestFor } from '../entities.mjs';
import { historyOf } from '../histories.mjs';
import { makePipeline } from '../pipeline.mjs';
import { withServer, withService } from '../service.mjs';
import { ratio } from '../table.mjs';

export function measure(folder) {
  const pipeline = makePipeline(folder, { entities: 10, budget: { turns: 60 } });
  let turns;

  /** Population reads its file in every turn but the last, each time to another line, lest it be stopped as stuck. */
  function script(request) {
    if (request.specialist !== 'population' || request.turn === turns - 1) return agreeable(request);
    return [call('read', { path: request.sites[0].file, to: 100 + request.turn })];
  }

  return withServer(folder, (address) =>
    withService({ address, pipeline, script }, async ({ run, fieldwork }) => {
      async function kilobytesAt(count) {
        turns = count;
        const { result } = await run(requestFor(0));
        const { children } = await historyOf(fieldwork.temporal, result.runId);
        const { totals } = children.find(({ workflowId }) => workflowId.includes('/population'));
        if (totals.activities !== 2 * count) throw new Error(`Population did not take ${count} turns.`);
        return totals.bytes / 1000;
      }
      const [ours, theirs] = [await kilobytesAt(60), await kilobytesAt(6)];
      const what = "a specialist's history at 60 turns";
      return [ratio({ what, against: '6 turns', ours, theirs, unit: 'KB', atMost: 12 })];
    }),
  );
}
