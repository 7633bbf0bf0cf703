import { type Options, openNamedWorkspace } from '../invocation/options.js';

/**
 * The workspace whose runs to show, or nothing for all. A cluster serves many workspaces. The embedded host has the
 * runs of one, whatever it was named at the time.
 */
export async function findScope(options: Options): Promise<string | undefined> {
  const isNarrowed = process.env.TEMPORAL_ADDRESS && options.workspace;
  return isNarrowed ? (await openNamedWorkspace(options)).workspace.name : undefined;
}
