/** The id of the workflow that is open while `prune` frees a run, and that a new execution of the run waits for. */
export const toPruningId = (runId: string) => `${runId}/pruning`;
