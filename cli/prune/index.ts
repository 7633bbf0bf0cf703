/** `fieldwork prune`: frees what the store holds of runs that have ended, and of repositories that have left. */
import { basename, join } from 'node:path';
import type { OpenWorkspace } from '../../activities/workspace/index.js';
import { parse } from '../../contracts/bad-input.js';
import { duration } from '../../contracts/command.js';
import { type Options, openNamedWorkspace } from '../invocation/options.js';
import { withSession } from '../session/open.js';
import { print, printJson, say, table } from '../terminal/print.js';
import { type Judgement, judge, type Retention } from './judge.js';
import { holdOffStarts } from './lease.js';
import { freeLeftovers } from './leftovers.js';
import { collectGarbage, free, listFolders, listRunData } from './run-data.js';

interface Flags extends Options {
  olderThan?: string;
  dryRun?: boolean;
}

async function readRetention({ home, file, workspace }: OpenWorkspace, { olderThan }: Flags): Promise<Retention> {
  const isCluster = Boolean(process.env.TEMPORAL_ADDRESS);
  const hosts = await listFolders(join(home, 'hosts'));
  return {
    before: olderThan === undefined ? undefined : Date.now() - parse(duration, olderThan, '--older-than') * 1000,
    workspace: isCluster ? workspace.name : undefined,
    isShared: hosts.some((name) => isCluster || name !== basename(file)),
  };
}

const describeFate = (keep: boolean, { dryRun }: Flags) => (keep ? 'kept' : dryRun ? 'would be freed' : 'freed');

function show(runs: Judgement[], flags: Flags): void {
  const freed = describeFate(false, flags);
  const rows = runs.map(({ runId, keep, reason }) => [runId, describeFate(keep, flags), reason]);
  const kept = runs.filter(({ keep }) => keep).length;
  if (runs.length)
    print(
      [...table([['RUN', 'STORE', 'WHY'], ...rows]), '', `${runs.length - kept} ${freed}, ${kept} kept.`].join('\n'),
    );
  else print('The store holds no run.');
}

export default async function prune(flags: Flags): Promise<void> {
  const opened = await openNamedWorkspace(flags);
  const retention = await readRetention(opened, flags);
  const stored = await listRunData(opened);
  const runs: Judgement[] = [];
  await withSession(flags, 'read', async (session) => {
    for (const runData of stored) {
      const judgement = await session.use(async ({ temporal }) => {
        const first = await judge(temporal, runData, retention);
        if (first.keep || flags.dryRun) return first;
        return holdOffStarts(temporal, runData.runId, async () => {
          // It may have been started again since the first look.
          const second = await judge(temporal, runData, retention);
          if (!second.keep) await free(opened, runData);
          return second;
        });
      });
      runs.push(judgement);
    }
  });
  const freed = runs.flatMap(({ runId, keep }) => (keep ? [] : runId));
  const leftovers = await freeLeftovers(opened, freed, flags.dryRun ?? false);
  for (const warning of flags.dryRun ? [] : await collectGarbage(opened)) say(warning);
  if (flags.json) printJson(runs);
  else show(runs, flags);
  const rows = leftovers.map(({ path, keep, reason }) => [path, describeFate(keep, flags), reason]);
  // Programs read the JSON as a list of runs.
  if (rows.length) (flags.json ? say : print)(['', ...table([['CACHE', 'STORE', 'WHY'], ...rows])].join('\n'));
}
