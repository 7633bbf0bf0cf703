import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { BadInput } from '../../contracts/bad-input.js';
import type { Command } from '../../contracts/command.js';
import { requireSpace } from '../store/space.js';
import { maskSecrets } from '../text/secrets.js';
import { confine } from './confine.js';
import type { CommandContext, CommandRun, Invocation } from './context.js';
import { buildEnvironment } from './environment.js';
import { plainText } from './output.js';
import { type Exit, type Launch, runProcess } from './process.js';
import type { Slot } from './slots.js';

/** Arguments reach the shell as `"$@"`, never as its text. They go last, unless the line places them itself. */
export function buildLaunch(command: Command, cwd: string, args: string[] = []): Launch {
  const line = args.length && !/\$\{?[@*]/.test(command.run) ? `${command.run.trimEnd()} "$@"` : command.run;
  return { argv: ['/bin/sh', '-c', line, 'sh', ...args], cwd, env: buildEnvironment(command) };
}

export function toCommandRun(command: Command, exit: Exit, shorten = (text: string) => text): CommandRun {
  const tidy = (output: string) => maskSecrets(shorten(plainText(output)), command.env);
  const ending = exit.timedOut ? `\nError: the command was ended at its "timeout" of ${command.timeout} s.\n` : '';
  return {
    passed: exit.status === 0 && !exit.timedOut,
    timedOut: exit.timedOut,
    log: tidy(exit.output) + ending,
    stdout: tidy(exit.stdout),
  };
}

/** Runs a command in a slot that is ready for it. */
export async function executeIn(
  context: CommandContext,
  slot: Slot,
  command: Command,
  invocation: Invocation,
): Promise<CommandRun> {
  const key = command.env?.find((name) => name === context.modelKeyVariable);
  if (key)
    throw new BadInput(
      `${key} is in the "env" of a command, but is the key of this worker's model. Give the command a variable of its own.`,
    );
  const cwd = invocation.repo ? join(slot.repos, invocation.repo) : await realpath(context.folder);
  const plain = buildLaunch(command, cwd, invocation.args);
  Object.assign(plain.env, { FIELDWORK_REPOS: slot.repos, FIELDWORK_DECISIONS: slot.decisions });
  const launch = context.sandbox ? await confine(plain, context, slot, command, invocation) : plain;
  const exit = await runProcess(launch, command.timeout, slot.signal);
  // Such a failure says nothing of the change, and must go to no model.
  if (exit.status !== 0) requireSpace(slot.repos);
  return toCommandRun(command, exit, (text) => text.replaceAll(`${slot.repos}/`, ''));
}
