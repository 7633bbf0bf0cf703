import { join } from 'node:path';
import { FILES_AN_ENTITY, requestFor } from '../entities.mjs';
import { timed } from '../measure.mjs';
import { makePipeline } from '../pipeline.mjs';
import { withServer, withService } from '../service.mjs';
import { amount, sizeRow } from '../table.mjs';

/** Two whole runs with no model on a new worker. The second is about an entity that was committed after the first. */
function measureAt(address, folder, files) {
  const pipeline = makePipeline(join(folder, `of-${files}`), { entities: files / FILES_AN_ENTITY, isOneRepo: true });
  return withService({ address, pipeline }, async ({ run, worker }) => {
    const rowOf = async (what, request) =>
      sizeRow(what, { ...(await timed(() => run(request))), ...(await worker.usage()) });
    return [
      await rowOf(`a first run in ${amount(files)} files`, requestFor(0)),
      await rowOf(`a second run in ${amount(files)} files, after a commit`, requestFor(pipeline.addEntity())),
    ];
  });
}

export const measure = (folder) =>
  withServer(folder, async (address) => [
    ...(await measureAt(address, folder, 10_000)),
    ...(await measureAt(address, folder, 100_000)),
  ]);
