export { sandboxProblem } from './confine.js';
export type { CommandContext, CommandRun } from './context.js';
export { cutExcerpt } from './excerpt.js';
export { keepLog } from './keep-log.js';
export { findPlaces } from './places.js';
export { runCommand, runShell, runTrusted, runWriter } from './run.js';
