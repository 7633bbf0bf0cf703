/** `fieldwork init`: asks the recognisers what each repository is built with, writes a workspace file, and tries it. */

import pluralize from 'pluralize';
import { BadInput } from '../../contracts/bad-input.js';
import { INTERRUPTED_EXIT } from '../invocation/exit-status.js';
import { DEFAULT_WORKSPACE, type Options } from '../invocation/options.js';
import { print, say } from '../terminal/print.js';
import { ask, canAsk } from '../terminal/prompts.js';
import { canConfine, type Trial, tryChecks } from './trial.js';
import { holdChecks, suggestDryRun, summariseWorkspace, type Written, withWrittenWorkspace } from './write.js';

interface InitOptions extends Options {
  out?: string;
  checks: boolean;
  try?: boolean;
}

const STYLES = { works: 'green', fails: 'red', 'not-run': 'yellow' } as const;

/** The commands are the repositories' own code, so they run only on a person's word. No comes first, for a stray Enter. */
async function mayTry({ out }: Written, options: InitOptions): Promise<boolean> {
  if (options.try || !canAsk(options)) return options.try ?? false;
  const where = (await canConfine()) ? 'in the sandbox' : 'with no sandbox';
  const text = `Run the set-up and the checks in ${out} now, ${where}, to see which work?`;
  return (await ask({ id: 'try', text, choices: ['no', 'yes'] })) === 'yes';
}

async function showTrials(written: Written, signal: AbortSignal): Promise<Trial[]> {
  say(`Trying each check on the base${(await canConfine()) ? '' : ', with no sandbox'}. The first waits for set-up.`);
  const trials: Trial[] = [];
  for await (const trial of tryChecks(written, signal)) {
    const { outcome, repo, check, seconds, excerpt } = trial;
    print(`  ${outcome.padEnd(7)}  ${repo}/${check}${outcome === 'not-run' ? '' : ` (${seconds} s)`}`, STYLES[outcome]);
    if (excerpt) print(excerpt.replace(/^/gm, '      '));
    trials.push(trial);
  }
  return trials;
}

/** A check that fails on the base would leave every run unverified. It is commented out where another works. */
async function settleTrials(written: Written, trials: Trial[]): Promise<number> {
  const checked = new Set(trials.filter(({ outcome }) => outcome === 'works').map(({ repo }) => repo));
  const failing = trials.filter(({ repo, outcome }) => outcome === 'fails' && checked.has(repo));
  const reason = 'Failed on the base when it was tried. Mend it, and switch it on.';
  if (failing.length && (await holdChecks(written, failing, reason))) {
    const names = failing.map(({ repo, check }) => `${repo}/${check}`).join(', ');
    print(`Commented out ${pluralize('check', failing.length, true)} that no run could pass: ${names}.`, 'yellow');
  }
  const unchecked = written.repos.map(({ name }) => name).filter((name) => !checked.has(name));
  if (!unchecked.length) return 0;
  print(`No check works for ${unchecked.join(', ')}, so no change there is verified. Mend ${written.out}.`, 'yellow');
  return 1;
}

async function tryWorkspace(written: Written): Promise<number> {
  // A command runs in a process group of its own, which Ctrl-C does not reach.
  const interrupt = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interrupt.abort());
  try {
    return await settleTrials(written, await showTrials(written, interrupt.signal));
  } catch (error) {
    if (!interrupt.signal.aborted) throw error;
    return INTERRUPTED_EXIT;
  }
}

export default async function init(sources: string[], options: InitOptions): Promise<number> {
  if (options.try && !options.checks) throw new BadInput('--try has nothing to try with --no-checks. Leave one out.');
  const out = options.out ?? options.workspace ?? DEFAULT_WORKSPACE;
  return withWrittenWorkspace(sources, { out, checks: options.checks, mayBeWritten: options.try }, async (written) => {
    print(summariseWorkspace(written));
    const hasChecks = written.repos.some(({ checks }) => checks.some(({ held }) => !held));
    const isTried = (hasChecks || options.try) && (await mayTry(written, options));
    const status = isTried ? await tryWorkspace(written) : 0;
    if (hasChecks && !isTried) print('No check has been run. Give this command again with --try, to see which work.');
    print(suggestDryRun(written));
    return status;
  });
}
