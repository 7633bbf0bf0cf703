import { deepStrictEqual } from 'node:assert';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { readKnowledge, readSpecialists } from '../../dist/activities/workspace/pages.js';
import { isReader } from '../../test/support/scripts.js';
import { requestFor } from '../entities.mjs';
import { editor } from '../model.mjs';
import { git, makePipeline } from '../pipeline.mjs';
import { withServer, withService } from '../service.mjs';
import { ratio } from '../table.mjs';
import { inputTokens } from '../tokens.mjs';

/** A workspace in which population owns every file, and has every page of knowledge, once, after its instructions. */
async function makeUnsplit(folder) {
  const pipeline = makePipeline(folder, { entities: 10, repo: { owners: { population: ['**'] } } });
  const { summary, tools, body } = (await readSpecialists()).find(({ name }) => name === 'population');
  const pages = (await readKnowledge()).map((page) => page.body);
  const specialists = join(folder, 'fieldwork.d', 'specialists');
  mkdirSync(specialists, { recursive: true });
  const text = `---\n${stringify({ summary, tools })}---\n${[body, ...pages].join('\n\n')}\n`;
  writeFileSync(join(specialists, 'population.md'), text);
  return pipeline;
}

const PACES = {
  'all calls in one turn': editor(),
  'one call a turn': editor({ oneCallATurn: true }),
};

export function measure(folder) {
  return withServer(folder, async (address) => {
    const pipelines = [makePipeline(join(folder, 'split'), { entities: 10 }), await makeUnsplit(join(folder, 'one'))];
    const runOn = (pipeline, script) =>
      withService({ address, pipeline, script }, async ({ run }) => {
        const { result, requests } = await run(requestFor(0));
        const treeOf = ({ name, commit }) => git(join(pipeline.folder, name), ['rev-parse', `${commit}^{tree}`]);
        return { requests, trees: result.repos.map(treeOf) };
      });
    const rows = [];
    for (const [pace, script] of Object.entries(PACES)) {
      const [split, one] = await Promise.all(pipelines.map((pipeline) => runOn(pipeline, script)));
      deepStrictEqual(split.trees, one.trees, 'The two sides made different edits.');
      rows.push(
        ratio({
          what: `input tokens across three repositories, ${pace}`,
          against: 'one specialist with all knowledge and all sites',
          ours: inputTokens(split.requests),
          // The one specialist is not charged for a review, though Fieldwork is.
          theirs: inputTokens(one.requests.filter((request) => !isReader(request))),
          atMost: 1 / 3,
        }),
      );
    }
    return rows;
  });
}
