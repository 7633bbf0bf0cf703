import type { Options } from './options.js';
import { openWorkspaceOf } from './session.js';

/**
 * The workspace whose runs to show, or nothing for all. A cluster serves many workspaces. The embedded host has the
 * runs of one, whatever it was named at the time.
 */
export async function scopeOf(options: Options): Promise<string | undefined> {
  const isNarrowed = process.env.TEMPORAL_ADDRESS && options.workspace;
  return isNarrowed ? (await openWorkspaceOf(options)).workspace.name : undefined;
}
