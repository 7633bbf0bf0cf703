/** What a specialist may ask of the flow in the middle of its work. Nothing here enters the run's state. */

import type { Finding } from '../../contracts/site.js';
import { describeLineage } from '../columns/lineage.js';
import { openFlowAt } from '../search/flow.js';
import type { Commits } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { readDiscovery } from '../state/sites.js';
import { examineCommits } from './judge.js';

/** What the verdict and the rules of compatibility have against some commits. Decisions wait for the account. */
export async function findComplaints(run: Run, commits: Commits): Promise<Finding[]> {
  const findings = await examineCommits(run, commits, []);
  return findings.filter(({ rule }) => rule !== 'test-weakened');
}

export async function traceLineage(
  run: Run<'sites' | 'change' | 'evidence'>,
  commits: Commits,
  entity: string,
  column?: string,
) {
  const { subject } = await readDiscovery(run);
  return describeLineage(await openFlowAt(run, commits, subject?.programs), entity, column);
}
