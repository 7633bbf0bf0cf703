import type { Command } from '../../contracts/command.js';
import type { Workspace } from '../../contracts/workspace.js';
import type { Tree } from '../store/tree.js';

export interface CommandContext {
  workspace: Workspace;
  /** The folder of the workspace file. */
  folder: string;
  /** The workspace's `.fieldwork` folder. */
  home: string;
  /** Whether commands are confined. */
  sandbox: boolean;
  bases: Tree[];
  /** Every repository, at the commits to run on. */
  trees: Tree[];
  /** What set-up runs on, where that is not `bases`: a base with its pins raised, or without another run's change. */
  setUpOn?: Tree[];
  /** Commands that point a repository at another's checkout, upstream first. They run before each command. */
  links?: { repo: string; command: Command }[];
  /** The variable that holds the model's key, which no command may have. */
  modelKeyVariable?: string;
  /** Rejects if these commands may not run. */
  permit?(commands: Command[]): Promise<void>;
  /** Written to the file that `FIELDWORK_DECISIONS` names. */
  decisions: unknown;
  /** Ends the command, whose promise then rejects with the signal's reason. */
  signal: AbortSignal;
}

/** Where a command runs, and with what. */
export interface Invocation {
  /** With none, it runs in the workspace's folder. */
  repo?: string;
  args?: string[];
  isSetup?: boolean;
}

export interface CommandRun {
  passed: boolean;
  timedOut: boolean;
  /** The start and end of both outputs, as plain text with secrets masked and checkouts named `<repo>/<path>`. */
  log: string;
  /** Standard output alone, treated as the log is. */
  stdout: string;
}
