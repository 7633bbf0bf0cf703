import { basename, join } from 'node:path';
import type { OpenWorkspace } from '../../activities/workspace/index.js';
import { parse } from '../../contracts/bad-input.js';
import { duration } from '../../contracts/command.js';
import type { Options } from '../options.js';
import { collectGarbage, foldersIn, free, holdingsOf } from '../prune/holdings.js';
import { type Judgement, judge, type Retention } from '../prune/judge.js';
import { holdingOffStarts } from '../prune/lease.js';
import { openWorkspaceOf, withSession } from '../session.js';
import { print, printJson, say, table } from '../terminal/print.js';

interface Flags extends Options {
  olderThan?: string;
  dryRun?: boolean;
}

async function retentionOf({ home, file, workspace }: OpenWorkspace, { olderThan }: Flags): Promise<Retention> {
  const isCluster = Boolean(process.env.TEMPORAL_ADDRESS);
  const hosts = await foldersIn(join(home, 'hosts'));
  return {
    before: olderThan === undefined ? undefined : Date.now() - parse(duration, olderThan, '--older-than') * 1000,
    workspace: isCluster ? workspace.name : undefined,
    isShared: hosts.some((name) => isCluster || name !== basename(file)),
  };
}

function show(runs: Judgement[], { dryRun }: Flags): void {
  const freed = dryRun ? 'would be freed' : 'freed';
  const rows = runs.map(({ runId, keep, reason }) => [runId, keep ? 'kept' : freed, reason]);
  const kept = runs.filter(({ keep }) => keep).length;
  if (runs.length)
    print(
      [...table([['RUN', 'STORE', 'WHY'], ...rows]), '', `${runs.length - kept} ${freed}, ${kept} kept.`].join('\n'),
    );
  else print('The store holds no run.');
}

export default async function prune(flags: Flags): Promise<void> {
  const opened = await openWorkspaceOf(flags);
  const retention = await retentionOf(opened, flags);
  const holdings = await holdingsOf(opened);
  const runs: Judgement[] = [];
  await withSession(flags, 'read', async (session) => {
    for (const holding of holdings) {
      const judgement = await session.use(async ({ temporal }) => {
        const first = await judge(temporal, holding, retention);
        if (first.keep || flags.dryRun) return first;
        return holdingOffStarts(temporal, holding.runId, async () => {
          // It may have been started again since the first look.
          const second = await judge(temporal, holding, retention);
          if (!second.keep) await free(opened, holding);
          return second;
        });
      });
      runs.push(judgement);
    }
  });
  for (const warning of flags.dryRun ? [] : await collectGarbage(opened)) say(warning);
  if (flags.json) printJson(runs);
  else show(runs, flags);
}
