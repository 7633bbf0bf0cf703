import { Client, Connection, isGrpcServiceError } from '@temporalio/client';
import type { ConnectionOptions } from '../contracts/connection.js';

const ANSWER_SECONDS = 8;

/** By gRPC status. Any other means that the server was not reached. */
const ADVICE: Record<number, string> = {
  5: 'Check TEMPORAL_NAMESPACE, or make the namespace with `temporal operator namespace create`.',
  7: 'Check that TEMPORAL_API_KEY, or the client certificate, may use TEMPORAL_NAMESPACE.',
  16: 'Check TEMPORAL_API_KEY.',
};

/** A client for questions about the server itself. It never tries again, so a fault shows at once. */
export function createImpatientClient({ namespace, ...target }: ConnectionOptions): Client {
  const channelArgs = { 'grpc.max_reconnect_backoff_ms': 5000 };
  return new Client({ connection: Connection.lazy({ ...target, channelArgs, interceptors: [] }), namespace });
}

export const promptly = <Value>(temporal: Client, call: () => Promise<Value>) =>
  temporal.withDeadline(Date.now() + ANSWER_SECONDS * 1000, call);

export const extractReason = (error: unknown) =>
  (isGrpcServiceError(error) ? error.details : (error as Error).message).replace(/\.? ?(Resolution note:.*)?$/s, '');

/** Why the namespace cannot be used, and what to do about it; nothing if it can. */
export async function findTemporalProblem(temporal: Client, address: string): Promise<string | undefined> {
  const { namespace } = temporal.options;
  try {
    await promptly(temporal, () => temporal.workflowService.describeNamespace({ namespace }));
    return undefined;
  } catch (error) {
    const advice = isGrpcServiceError(error) && ADVICE[error.code];
    return advice
      ? `Temporal at ${address} refuses the namespace "${namespace}" (${extractReason(error)}). ${advice}`
      : `Temporal cannot be reached at ${address} (${extractReason(error)}). Check TEMPORAL_ADDRESS and TEMPORAL_TLS.`;
  }
}
