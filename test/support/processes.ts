import { spawnSync } from 'node:child_process';

/** A process that has ended and that nobody has reaped yet does not count. */
export const isAlive = (pid) => /^[^Z]/.test(`${spawnSync('ps', ['-o', 'stat=', '-p', `${pid}`]).stdout}`.trim());
