/** Runs each repository's `compile` command, and keeps the SQL that it writes. */

import { cutExcerpt, keepLog, runWriter } from '../checks/index.js';
import { buildCommandContext } from '../commands/context.js';
import { unlessWithheld } from '../gates/credentials.js';
import { compiledKey } from '../search/flow.js';
import { recordEvidence, warn } from '../state/evidence.js';
import { listBaseCommits } from '../state/pinned.js';
import { hash } from '../store/hash.js';
import { clip } from '../text/clip.js';
import { matchesAny } from '../workspace/globs.js';

/** The base is compiled too, since the verdict compares the two. Where either fails, both are rendered by Fieldwork. */
export const compile = unlessWithheld(async (run) => {
  const { snapshot } = run;
  for (const { name: repo, compile: command } of snapshot.workspace.repos) {
    for (const [subject, commits] of [
      ['base', listBaseCommits(run)],
      ['change', run.change.commits],
    ] as const) {
      const key = compiledKey(repo, commits);
      if (!command || run.evidence.compiled?.[key] !== undefined) continue;
      const context = await buildCommandContext(run, commits, subject);
      const { passed, log, changes } = await runWriter(context, command, { repo, ignored: command.outputs });
      const files = changes.flatMap(({ path, content }) =>
        content && matchesAny(command.outputs, path)
          ? { repo, path, id: hash(content.toString()), text: content.toString() }
          : [],
      );
      const cause = passed
        ? 'wrote nothing that matches its "outputs"'
        : `failed: ${clip(cutExcerpt(log), 600)}\n${await keepLog(context.home, `${repo}-compile`, log)}`;
      if (!files.length)
        warn(run, `The flow renders the SQL of ${repo} itself, since on the ${subject} its compile command ${cause}`);
      recordEvidence(run, {
        compiled: { ...run.evidence.compiled, [key]: files.length ? await run.store.put(files) : '' },
      });
    }
  }
  return {};
});
