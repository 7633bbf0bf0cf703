import type { Fieldwork } from '../../client.js';
import type { WorkerNeed } from '../host/index.js';

/** A command's way to Temporal: a cluster at `TEMPORAL_ADDRESS`, or else the embedded host. */
export interface Session {
  /** What to add to the memo of a run that starts now. */
  readonly memo: Record<string, unknown>;
  /** The address of the web UI, where one is known to be up. */
  readonly uiUrl: string | undefined;
  /** The action is made again if the host is lost under it. */
  use<Value>(action: (fieldwork: Fieldwork) => Promise<Value>): Promise<Value>;
  needWorker(need: WorkerNeed): Promise<void>;
  close(): Promise<void>;
}
