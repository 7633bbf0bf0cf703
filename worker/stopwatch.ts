import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import type { Timed } from '../contracts/activities.js';

const TURN_ACTIVITIES = ['callModel', 'useTools', 'useToolsWithCommands'];

/** Says how long each half of a specialist's turn took. The workflow's own clock would count waits and queues too. */
export const stopwatch: ActivityInterceptorsFactory = ({ info }) => ({
  inbound: {
    async execute(input, next) {
      const startedAt = performance.now();
      const output = await next(input);
      if (!TURN_ACTIVITIES.includes(info.activityType)) return output;
      return { ...(output as object), seconds: (performance.now() - startedAt) / 1000 } satisfies Timed;
    },
  },
});
