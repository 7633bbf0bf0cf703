import type { Step } from '../../contracts/activities.js';
import { partKey } from '../../contracts/merge-order.js';
import { PERSON } from '../../contracts/workspace.js';
import { runTrusted } from '../checks/index.js';
import { withVariables } from '../commands/context.js';
import { askForApproval } from '../gates/gates.js';
import { before, getDeployedCommand } from '../ship/waits.js';
import { openRepository } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { markLanded } from '../state/shipping.js';
import { holdsChange } from '../store/ancestry.js';
import { findTip, listBranches } from '../store/repository.js';
import { openPulls } from './pulls.js';

/** The parts that some open pull request comes after. */
const awaited = (run: Run<'shipping'>) => [
  ...new Set(openPulls(run).flatMap(({ published }) => before(run, published))),
];

/** A part with no pull request, such as a patch, counts as merged once its base branch has all of it. */
export async function lookForMerges(run: Run<'shipping'>): Promise<void> {
  const { landed } = run.shipping;
  for (const each of awaited(run).filter((part) => !part.pullRequest && !landed[partKey(part)])) {
    const source = openRepository(run, each.repo);
    const branch = run.snapshot.bases[each.repo]?.branch ?? '';
    const tip = await findTip(source, await listBranches(source), branch, run.ref.id);
    if (tip && (await holdsChange(source.dir, tip, each.commit))) markLanded(run, each, { commit: tip });
  }
}

/** Asks each merged part's `deployed` command whether it is live, or returns what a person is to confirm. */
export async function lookForDeployments(run: Run<'change' | 'people' | 'shipping'>): Promise<Partial<Step>> {
  const unconfirmed: string[] = [];
  for (const each of awaited(run)) {
    const [landed, command] = [run.shipping.landed[partKey(each)], getDeployedCommand(run, each)];
    if (!landed || !command || landed.isDeployed) continue;
    if (command.run === PERSON) {
      const claim = `${partKey(each)} is deployed (${landed.commit.slice(0, 10)})`;
      markLanded(run, each, { ...landed, isDeployed: !askForApproval(run, [claim]).waitingFor });
      unconfirmed.push(claim);
    } else {
      const asked = withVariables(command, { FIELDWORK_COMMIT: landed.commit });
      markLanded(run, each, { ...landed, isDeployed: (await runTrusted(run.live.folder, asked, run.signal)).passed });
    }
  }
  return askForApproval(run, unconfirmed);
}
