import type { Discovery, Finding, Search, Site, Subject } from '../../contracts/site.js';
import type { Flow } from '../flow/graph/flow.js';
import type { Expectation } from '../flow/verdict/index.js';
import type { Run } from '../state/run.js';
import type { TrackedSite } from '../state/sites.js';

/** What a goal may read and write. It drafts, so it may move the change, but it ships and approves nothing. */
export type GoalRun = Run<'sites' | 'decisions' | 'change' | 'evidence'>;

/** The change, to be compared with the base, where the flow has what the request is about. */
export interface Comparison {
  found: Discovery;
  subject: Subject;
  search: Search;
  base: Flow;
  change: Flow;
}

/** What a template's `mustHold` means in code. */
export interface Goal {
  /** Puts the places that this very change needs in place of those that the search found. */
  refine?(run: GoalRun, found: Discovery): Promise<Discovery>;
  /** Whether it holds on the base, which ends the run as `exists`. It looks for the thing itself, and in doubt says no. */
  holdsAlready(run: GoalRun, found: Discovery): Promise<boolean>;
  /** The sites, where it knows better than the search. `isWhole`: they stand for all the work, so no task need. */
  locate?(run: GoalRun, found: Discovery): Promise<{ sites: Site[]; isWhole: boolean }>;
  /** The place that a task points at: where the work belongs, or the file to model it on. */
  findHome?(run: GoalRun, found: Discovery): Promise<Pick<Site, 'repo' | 'path' | 'line'> | undefined>;
  /** Makes the edits that need no model, and notes on each site what came of it, with `amendSite`. */
  draft?(run: GoalRun, sites: TrackedSite[]): Promise<void>;
  /** What the flow's verdict must show of the change, and what else may differ. */
  expect(run: GoalRun, comparison: Comparison): Expectation | Promise<Expectation>;
  /** What is still missing from the change that the flow cannot be asked for. Each goes back to its file's owner. */
  findMissing?(run: GoalRun, found: Discovery): Promise<Finding[]>;
}
