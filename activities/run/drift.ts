import { snakeCase } from 'change-case';
import { BadInput } from '../../contracts/bad-input.js';
import { type Finding, fileKey } from '../../contracts/site.js';
import { discover, fieldsOf } from '../discovery/index.js';
import { type Run, treesOf } from './open-run.js';

/** Compares the fields of an entity's stages. Declarations must agree; a model may leave fields out on purpose. */
export async function driftOf(run: Run): Promise<{ findings: Finding[]; text: string }> {
  const entity = run.state.request.entity ?? [];
  const stages = (await fieldsOf(treesOf(run), entity)).map((stage) => ({
    ...stage,
    names: stage.names.map((name) => snakeCase(name)),
  }));
  if (stages.length < 2) {
    // Discovery has the better message for an entity that is not there at all.
    await discover(treesOf(run), { unit: 'entity', entity, follow: [], adds: [], reach: 'route', until: [] });
    throw new BadInput(
      `entity: fewer than two stages list the fields of ${entity.join(', ')}. Name the entity as its schema does.`,
    );
  }
  const declarations = stages.filter((stage) => stage.role === 'declares');
  const declared = [...new Set(declarations.flatMap((stage) => stage.names))];
  const lackOf = (stage: (typeof stages)[number]) =>
    stage.open ? [] : declared.filter((name) => !stage.names.includes(name));
  const findings = declarations.flatMap((stage) =>
    lackOf(stage).map((name) => {
      const holders = declarations.filter(({ names }) => names.includes(name)).map(fileKey);
      const { repo, path, line } = stage;
      return {
        rule: 'drift',
        repo,
        path,
        line,
        message: `Lacks ${name}, which is declared in ${holders.join(' and ')}.`,
      };
    }),
  );
  const lines = stages.map((stage) => {
    const lack = lackOf(stage);
    return `- ${fileKey(stage)} (${stage.role}): ${lack.length ? `lacks ${lack.join(', ')}` : 'has every declared field'}`;
  });
  return { findings, text: lines.join('\n') };
}
