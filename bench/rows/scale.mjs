import { join } from 'node:path';
import { FILES_AN_ENTITY, requestFor } from '../entities.mjs';
import { sideBySide, timed } from '../measure.mjs';
import { makePipeline } from '../pipeline.mjs';
import { withServer, withService } from '../service.mjs';
import { ratio } from '../table.mjs';

/** A whole run with no model. Each has a new worker, whose peak memory is then that run's. */
export function measure(folder) {
  return withServer(folder, async (address) => {
    const sides = [100_000, 10_000].map((files) => {
      const pipeline = makePipeline(join(folder, `of-${files}`), {
        entities: files / FILES_AN_ENTITY,
        isOneRepo: true,
      });
      return (turn) =>
        withService({ address, pipeline }, async ({ run, worker }) => ({
          ...(await timed(() => run(requestFor(turn)))),
          ...(await worker.usage()),
        }));
    });
    const [large, small] = await sideBySide({ turns: 3 }, ...sides);
    const both = { against: '10,000 files', atMost: 12 };
    return [
      ratio({ what: "a run's time at 100,000 files", ours: large.ms, theirs: small.ms, unit: 'ms', ...both }),
      ratio({
        what: "the worker's peak memory at 100,000 files",
        ours: large.peakMegabytes,
        theirs: small.peakMegabytes,
        unit: 'MB',
        ...both,
      }),
    ];
  });
}
