import { requestFor } from '../entities.mjs';
import { editor } from '../model.mjs';
import { makePipeline } from '../pipeline.mjs';
import { requireWholeRun, withServer, withService } from '../service.mjs';
import { limit, ratio } from '../table.mjs';
import { inputTokens } from '../tokens.mjs';

const ENTITIES = 20;
const FIELDS = ['campaign', 'medium', 'channel', 'partner'];

/** Four fields for each of twenty entities, so that three in four runs stack on another's branches. */
export function measure(folder) {
  const pipeline = makePipeline(folder, { entities: ENTITIES });
  const requests = FIELDS.flatMap((field) => Array.from({ length: ENTITIES }, (_, index) => requestFor(index, field)));
  return withServer(folder, (address) =>
    withService({ address, pipeline, script: editor() }, async ({ run, fieldwork, endpoint, worker }) => {
      const single = await run(requests[0]);
      const batch = await fieldwork.startBatch({ workspace: pipeline.workspace, requests });
      for (const result of await fieldwork.waitForBatch(batch)) requireWholeRun(result);
      const { peakMegabytes } = await worker.usage();
      return [
        ratio({
          what: 'input tokens a request in a batch of 80',
          against: 'a single request',
          ours: inputTokens(endpoint.requests) / requests.length,
          theirs: inputTokens(single.requests),
          atMost: 1.1,
        }),
        limit({ what: "the worker's peak memory in that batch", ours: peakMegabytes, unit: 'MB', under: 600 }),
      ];
    }),
  );
}
