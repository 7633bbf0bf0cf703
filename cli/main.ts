#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { BAD_INPUT_EXIT } from './invocation/exit-status.js';
import { DEFAULT_WORKSPACE } from './invocation/options.js';
import { VERSION } from './invocation/version.js';
import { say } from './terminal/print.js';

const program = new Command('fieldwork')
  .description('Carries a change to a data pipeline through every repository that must stay in step.')
  .version(VERSION)
  .option('-w, --workspace <file>', `the workspace file (default: ${DEFAULT_WORKSPACE})`)
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: (message) => say(message.trimEnd()) })
  .exitOverride();

/**
 * Declares a command, whose code is the default export of `commands/NAME.ts`. That is given the arguments and then the
 * flags, and may return an exit status. Its bundle is loaded only when called, which keeps `--help` quick.
 */
function command(usage: string, description: string): Command {
  const declared = program.command(usage).description(description);
  return declared.action(async () => {
    const { default: action } = await import(`../bundled/commands/${declared.name()}.js`);
    process.exitCode = await action(...declared.processedArgs, declared.optsWithGlobals());
  });
}

const JSON_FLAG = ['--json', 'print JSON alone on standard output'] as const;
const YES_FLAG = ['-y, --yes', 'nobody is there: assume rather than ask. Never approves a gate'] as const;
const DETACH_FLAG = ['--detach', 'leave the run going in the background'] as const;

program.commandsGroup('Making a change:');
command('init <repo...>', 'look at repositories and write a workspace file')
  .option('--out <file>', `where to write it (default: ${DEFAULT_WORKSPACE})`)
  .option('--try', 'run the set-up and each check on the base, and say which work')
  .option('--no-checks', 'write no command of any kind');
command('templates', 'list the templates, with their stages and inputs').option(...JSON_FLAG);
command('run <request...>', 'carry out a request: a JSON, YAML or CSV file, - for standard input, or a sentence')
  .option(...YES_FLAG)
  .option(...JSON_FLAG)
  .option('--dry-run', 'list the sites and the plan; call no model and change nothing')
  .option(...DETACH_FLAG);

command('review [branch]', 'say what a branch, or this checkout, changes and breaks; needs no workspace file or server')
  .option('--base <branch>', 'what it is to be merged into (default: the default branch)')
  .option('--comment [number]', "keep the answer in one comment on that pull request, or on the branch's")
  .option('--forge <kind>', 'github, gitlab or gitea, where no workspace file says')
  .option('--summary <file>', 'append the answer to a file, as Markdown')
  .option('--allow-unseen', 'exit 0 where nothing is known to break, though something could not be read')
  .option(...JSON_FLAG);

program.commandsGroup('Looking at runs (RUN is an id, or the start of one):');
command('list', 'list the runs, newest first').option(...JSON_FLAG);
command('status <run>', "show a run's report, or where it is")
  .option('--wait', 'follow the run until it ends or waits, and exit as `run` does')
  .option(...JSON_FLAG);
command('diff <run>', 'show what a run has changed so far').option(
  '--repo <name>',
  "one repository's change, as a patch for git apply",
);
command('logs <run> [check]', "print a check's whole log; by default, of those that fail").option(...JSON_FLAG);
command('replay <run>', "replay a run and its children against this version's workflows; exit 1 if they differ");

program.commandsGroup('Steering a run:');
for (const verdict of ['approve', 'reject']) {
  command(`${verdict} <run>`, `${verdict} what a run waits for`)
    .option('--reason <text>', 'why, for the record')
    .option('--by <name>', 'in whose name (default: the git user)');
}
command('answer <run> [answers...]', "answer a run's questions, as KEY=VALUE or at the terminal");
command('tell <run> <text...>', "send a note to a run's specialists").option('--to <specialist>', 'to this one alone');
command('cancel <run>', 'stop a run, keeping its finished stages').option(...JSON_FLAG);
command('resume <run>', 'go on from where a run stopped, or join it if it is open')
  .option(...YES_FLAG)
  .option(...JSON_FLAG)
  .option(...DETACH_FLAG);
const collect = (value: string, earlier: string[] = []) => [...earlier, value];
command('revise <run> [text...]', 'change the result of a run that has ended, on the same branches; words need a model')
  .option('--drop <path[:line]>', "take out a file's edits, or the edit at a line, for good", collect)
  .option('--take <path[:line]>', 'change a skipped or open site after all, or put a dropped edit back', collect)
  .option('--skip <path[:line]>', 'settle an open site as not needed', collect)
  .option(...YES_FLAG)
  .option(...JSON_FLAG)
  .option(...DETACH_FLAG);

program.commandsGroup('Measuring and improving:');
command('eval <file>', 'replay past commits from their parents, and report how near Fieldwork came')
  .option('--only <name...>', 'replay these cases alone')
  .option('--checks', "run the workspace's commands too")
  .option('--diffs', "show the real diff and Fieldwork's side by side")
  .option(...JSON_FLAG);
command('learn', "propose knowledge edits from past runs' failures and people's corrections")
  .option('--accept <id...>', 'apply these proposals')
  .option(...JSON_FLAG);

program.commandsGroup('Operating:');
command('dev', "keep a server and a worker up, and print the web UI's address");
command('stop', "stop the workspace's embedded host");
command('worker [workspace-file...]', 'serve workspaces on the Temporal cluster at TEMPORAL_ADDRESS')
  .option('--metrics <address>', 'where to serve /metrics: a port, IP:PORT, or off (default: 9464, on loopback)')
  .option('--health <address>', 'where to serve /health (default: 9465, on loopback)');
command('mcp', "serve an editor's or a chat's agent over standard input and output; it cannot approve");
command('doctor', 'check git, the workspace, Temporal, the sandbox, the model, forges and the store').option(
  ...JSON_FLAG,
);
command('stats', 'show how much landed, how soon, and at what cost').option(...JSON_FLAG);
command('prune', 'free the store of runs that have ended')
  .option('--older-than <time>', 'also free runs that could be resumed, if they ended longer ago, such as 30d')
  .option('--dry-run', 'list what would be freed')
  .option(...JSON_FLAG);

/** Matched by name, since importing these classes would slow every command's start. */
const THE_USER_CAN_MEND = ['BadInput', 'Unavailable'];

function explain(error: Error): number {
  if (error instanceof CommanderError) return error.exitCode && BAD_INPUT_EXIT;
  if (THE_USER_CAN_MEND.includes(error.name)) {
    say(error.message);
    return BAD_INPUT_EXIT;
  }
  say([error.message, (error.cause as Error | undefined)?.message].filter(Boolean).join(': '));
  return 1;
}

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? undefined : 1));

await program.parseAsync().catch((error) => {
  process.exitCode = explain(error);
});
