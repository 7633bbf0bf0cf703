import { requestFor } from '../entities.mjs';
import { timed } from '../measure.mjs';
import { editor } from '../model.mjs';
import { makePipeline } from '../pipeline.mjs';
import { requireWholeRun, withServer, withService } from '../service.mjs';
import { sizeRow } from '../table.mjs';

const ENTITIES = 20;
const FIELDS = ['campaign', 'medium', 'channel', 'partner'];

/** Four fields for each of twenty entities, so that three in four runs stack on another's branches. */
export function measure(folder) {
  const pipeline = makePipeline(folder, { entities: ENTITIES });
  const requests = FIELDS.flatMap((field) => Array.from({ length: ENTITIES }, (_, index) => requestFor(index, field)));
  return withServer(folder, (address) =>
    withService({ address, pipeline, script: editor() }, async ({ fieldwork, worker }) => {
      const time = await timed(async () => {
        const batch = await fieldwork.startBatch({ workspace: pipeline.workspace, requests });
        for (const result of await fieldwork.waitForBatch(batch)) requireWholeRun(result);
      });
      return [sizeRow('a batch of 80 requests, with a model', { ...time, ...(await worker.usage()) })];
    }),
  );
}
