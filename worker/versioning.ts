import type { Client } from '@temporalio/client';
import type { Logger, WorkerDeploymentOptions } from '@temporalio/worker';
import type { Versioning } from '../contracts/settings.js';
import { promptly } from './temporal.js';

/** All three task queues are in one version, so a pinned run's model calls and commands stay with it too. */
export const buildDeploymentOptions = ({ deployment, buildId, isPinned }: Versioning): WorkerDeploymentOptions => ({
  version: { deploymentName: deployment, buildId },
  useWorkerVersioning: true,
  defaultVersioningBehavior: isPinned ? 'PINNED' : 'AUTO_UPGRADE',
});

/** A worker whose version is not the current one looks healthy, and is given no new run. */
export async function warnUnlessCurrent(temporal: Client, { deployment, buildId }: Versioning, log: Logger) {
  const request = { namespace: temporal.options.namespace, deploymentName: deployment };
  const described = await promptly(temporal, () => temporal.workflowService.describeWorkerDeployment(request)).catch(
    () => undefined,
  );
  if (described?.workerDeploymentInfo?.routingConfig?.currentDeploymentVersion?.buildId === buildId) return;
  log.warn('This version takes new runs only once it is current', {
    command: `temporal worker deployment set-current-version --deployment-name ${deployment} --build-id ${buildId}`,
  });
}
