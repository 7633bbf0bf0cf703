import { snakeCase } from 'change-case';
import { BadInput } from '../../contracts/bad-input.js';
import { type Finding, fileKey } from '../../contracts/site.js';
import { compareLists } from '../columns/drift.js';
import { locateAll } from '../columns/subject.js';
import { discover, findFieldLists } from '../discovery/index.js';
import type { Relation } from '../flow/graph/nodes.js';
import { findAncestors } from '../flow/questions/walk.js';
import { openFlowAt } from '../search/flow.js';
import { findRelations } from '../search/trace.js';
import { openTrees } from '../state/change.js';
import type { Run } from '../state/run.js';

/** Compares the fields of an entity's stages. Declarations must agree; a model may leave fields out on purpose. */
export async function findDrift(run: Run<'change' | 'evidence'>): Promise<{ findings: Finding[]; text: string }> {
  const entity = run.request.entity ?? [];
  const flow = await openFlowAt(run, run.change.commits);
  const tiers = await findRelations(run, flow, entity);
  const { relations, choices } = locateAll(flow, tiers, undefined, false);
  if (choices) throw new BadInput(`entity: ${entity.join(', ')} may mean ${choices.join(' or ')}. Name one of them.`);
  const isLinked = (other: Relation) =>
    relations.some((own) => findAncestors(flow, other).has(own) || findAncestors(flow, own).has(other));
  const isOwn = (other: Relation) =>
    relations.includes(other) ||
    isLinked(other) ||
    !locateAll(flow, [[[...relations, other]]], undefined, false).choices;
  const compared = compareLists(flow, tiers.flat(2).filter(isOwn));
  const inCode = (await findFieldLists(openTrees(run), entity)).filter((stage) => !flow.settled.has(fileKey(stage)));
  const stages = [...inCode, ...compared.stages].map((stage) => ({
    ...stage,
    names: stage.names.map((name) => snakeCase(name)),
  }));
  if (stages.length < 2) {
    // Discovery has the better message for an entity that is not there at all.
    await discover(openTrees(run), { unit: 'entity', entity, follow: [], adds: [], reach: 'route', until: [] });
    throw new BadInput(
      `entity: fewer than two stages list the fields of ${entity.join(', ')}. Name the entity as its schema does.`,
    );
  }
  const declarations = stages.filter((stage) => stage.role === 'declares');
  const declared = [...new Set(declarations.flatMap((stage) => stage.names))];
  const listLacking = (stage: (typeof stages)[number]) =>
    stage.open ? [] : declared.filter((name) => !stage.names.includes(name));
  const findings = declarations.flatMap((stage) =>
    listLacking(stage).map((name) => {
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
    const lack = listLacking(stage);
    if (!declared.length) return `- ${fileKey(stage)} (${stage.role}): ${stage.names.join(', ')}`;
    return `- ${fileKey(stage)} (${stage.role}): ${lack.length ? `lacks ${lack.join(', ')}` : 'has every declared field'}`;
  });
  const differences = compared.findings.map((finding) => `- ${fileKey(finding)}:${finding.line}: ${finding.message}`);
  return { findings: [...findings, ...compared.findings], text: [...lines, ...differences].join('\n') };
}
