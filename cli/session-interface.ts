import type { Fieldwork } from '../client.js';

export interface WorkerNeed {
  /** The worker must have this shell's model and sandbox settings. Otherwise one that is at work will do. */
  ownSettings?: boolean;
  /** The run that is to go on. */
  run?: string;
  /** The run that is to end, which takes no model. */
  ending?: string;
}

/** A command's way to Temporal: a cluster at `TEMPORAL_ADDRESS`, or else the embedded host. */
export interface Session {
  /** What to add to the memo of a run that starts now. */
  readonly memo: Record<string, unknown>;
  /** The action is made again if the host is lost under it. */
  use<Value>(action: (fieldwork: Fieldwork) => Promise<Value>): Promise<Value>;
  needWorker(need: WorkerNeed): Promise<void>;
  close(): Promise<void>;
}
