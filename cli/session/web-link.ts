import { say } from '../terminal/print.js';
import type { Session } from './session.js';

/** Says where the web UI tells the story of a run or a batch, if the UI is up. */
export async function sayWebLink(session: Session, workflowId: string): Promise<void> {
  if (!session.uiUrl) return;
  const path = await session.use(async ({ temporal }) => {
    const { runId } = await temporal.workflow.getHandle(workflowId).describe();
    return ['namespaces', temporal.options.namespace, 'workflows', workflowId, runId, 'user-metadata'];
  });
  say(`Web UI: ${session.uiUrl}/${path.map(encodeURIComponent).join('/')}`);
}
