import { BadInput, didYouMean } from '../../contracts/bad-input.js';
import type { OpenWorkspace } from './workspace-file.js';

export interface Known {
  specialist: string[];
  template: string[];
  stage: string[];
}

/** A misspelt name in a gate or a rule would never match, and nobody would be told. */
export function refuseUnknownNames({ file, workspace }: OpenWorkspace, known: Known): void {
  function refuse(place: string, kind: keyof Known, names: string[]) {
    const unknown = names.find((name) => !known[kind].includes(name));
    if (unknown === undefined) return;
    const advice = didYouMean(unknown, known[kind]) || ` Use one of: ${[...new Set(known[kind])].join(', ')}.`;
    throw new BadInput(`${file}: ${place}: there is no ${kind} "${unknown}".${advice}`);
  }
  for (const [index, gate] of workspace.gates.entries())
    refuse(`gates[${index}].template`, 'template', gate.template ?? []);
  for (const [index, { owners, checks, branch, title, labels, changelog }] of workspace.repos.entries()) {
    refuse(`repos[${index}].owners`, 'specialist', Object.keys(owners));
    refuse(
      `repos[${index}].checks`,
      'stage',
      checks.flatMap(({ after }) => after ?? []),
    );
    for (const [key, rule] of Object.entries({ branch, title, labels, 'changelog.entry': changelog?.entry })) {
      refuse(
        `repos[${index}].${key}`,
        'template',
        Object.keys(rule ?? {}).filter((name) => name !== 'default'),
      );
    }
  }
}
