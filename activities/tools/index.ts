import { canEdit } from '../../contracts/specialist.js';
import { namedChecks } from '../commands/plan.js';
import { Withheld } from '../gates/credentials.js';
import type { ToolDefinition } from '../model/api.js';
import type { Call } from '../model/transcript.js';
import { getSpecialist, type PinnedRun } from '../state/pinned.js';
import { ask } from './ask.js';
import { check } from './check.js';
import { create, deleteFile, replace } from './editing.js';
import { finishEditing, finishReading, finishReview } from './finish.js';
import { BUILT_IN_RARE, searchTools, useTool } from './rare.js';
import { read, search } from './reading.js';
import { shell } from './shell.js';
import { takeBack } from './take-back.js';
import { type Tool, ToolError, type Turn, toJsonSchema } from './tool.js';

const EDITS = [replace, create, deleteFile, takeBack];

/** The list is the same on every turn, so each request only appends to the last and a provider can cache it. */
function listTools(run: PinnedRun, owner: string): Tool[] {
  const specialist = getSpecialist(run, owner);
  const finish = canEdit(specialist) ? finishEditing : owner === 'review' ? finishReview : finishReading;
  const useless = [
    run.ref.unattended && ask,
    !namedChecks(run).length && check,
    !run.snapshot.hasShell && shell,
    !run.template.draft && takeBack,
  ];
  const granted = [shell, read, search, ...EDITS, check, ask].filter(
    (each) =>
      specialist.tools.some((name) => name === (each === takeBack ? replace : each).name) && !useless.includes(each),
  );
  return [...granted, searchTools, useTool, finish];
}

/** Every model call sends them, and writing a JSON Schema is slow. */
const definitions = new Map<Tool, ToolDefinition>();

function defineTool(each: Tool): ToolDefinition {
  const { name, description } = each;
  const definition = definitions.get(each) ?? { name, description, parameters: toJsonSchema(each) };
  definitions.set(each, definition);
  return definition;
}

export const defineTools = (run: PinnedRun, owner: string) => listTools(run, owner).map(defineTool);

/** Whether a call belongs on the queue for builds. */
export const runsCommands = (call: Call) =>
  [check.name, shell.name].includes(call.name) ||
  (call.name === useTool.name && !BUILT_IN_RARE.includes(JSON.parse(call.arguments).name));

/** Many models write null for an argument that they mean to leave out. No program takes an argument with a NUL. */
function readArgument(key: string, value: unknown): unknown {
  if (typeof value === 'string' && value.includes('\0'))
    throw new ToolError(`"${key}" holds a NUL character, which no text does.`);
  return value ?? undefined;
}

/** A tool's error is a result for the model. */
export async function callTool(turn: Turn, call: Call): Promise<string> {
  const tools = listTools(turn.run, turn.work.owner);
  const called = tools.find(({ name }) => name === call.name);
  try {
    if (call.problem) throw new ToolError(call.problem);
    if (turn.work.finish) throw new ToolError('You had already finished, so this was not run.');
    if (!called)
      throw new ToolError(`There is no tool "${call.name}". Yours are: ${tools.map(({ name }) => name).join(', ')}.`);
    return await called.use(turn, JSON.parse(call.arguments, readArgument));
  } catch (error) {
    if (!(error instanceof ToolError || error instanceof Withheld)) throw error;
    turn.hasFailedEdit ||= called !== undefined && EDITS.includes(called);
    return `Error: ${error.message}`;
  }
}
