/**
 * The embedded host: a Temporal server and a worker for one workspace, for those who have no cluster. `main.ts` is its
 * process, and the rest is how commands start it, hold it and stop it.
 */
export { dev } from './dev.js';
export { startServer } from './server.js';
export { openHostSession, type WorkerNeed } from './session.js';
export { stop } from './stop.js';
