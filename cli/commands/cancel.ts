import { formatCommand, type Options } from '../invocation/options.js';
import { withRun } from '../session/open.js';
import { print, printJson } from '../terminal/print.js';

export default function cancel(run: string, options: Options): Promise<void> {
  return withRun(run, options, async (session, runId) => {
    let result = await session.use((fieldwork) => fieldwork.status(runId));
    const isOpen = result.status === 'running' || result.status === 'waiting';
    if (isOpen) {
      // Asked before a worker starts, so that the run takes no further step.
      await session.use((fieldwork) => fieldwork.cancel(runId));
      await session.needWorker({ ending: runId });
      result = await session.use((fieldwork) => fieldwork.wait(runId));
    }
    if (options.json) return printJson(result);
    if (!isOpen || result.status !== 'cancelled') return print(`The run ${runId} has ended already: ${result.status}.`);
    print(`The run ${runId} is cancelled.\n${formatCommand(options, 'resume', runId)}  # go on after all`);
  });
}
