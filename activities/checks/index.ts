export { sandboxProblem } from './confine.js';
export type { CommandContext, CommandRun } from './context.js';
export { excerptOf } from './excerpt.js';
export { placesIn } from './places.js';
export { runCommand, runTrusted, runWriter } from './run.js';
