import type { Fieldwork } from '../../client.js';
import { BadInput } from '../../contracts/bad-input.js';
import type { Result, WaitingFor } from '../../contracts/result.js';
import { chooseExitStatus, INTERRUPTED_EXIT } from '../invocation/exit-status.js';
import { formatCommand, type Options } from '../invocation/options.js';
import { showProgress } from '../terminal/live.js';
import { printJson, say } from '../terminal/print.js';
import { askAll, askForDecision, canAsk } from '../terminal/prompts.js';
import { printReport, suggestCommands } from '../terminal/report.js';
import { readGitUser } from './approval.js';
import type { Session } from './session.js';
import { sayWebLink } from './web-link.js';

type Reply = (fieldwork: Fieldwork) => Promise<void>;

/** Asks the person at the terminal for what the run waits for. Gives nothing if they leave it for later. */
async function askForReply(runId: string, waitingFor: WaitingFor): Promise<Reply | undefined> {
  const { digest } = waitingFor;
  if (waitingFor.kind === 'answers') {
    const answers = await askAll(waitingFor.questions);
    return answers && ((fieldwork) => fieldwork.answer(runId, { digest, answers }));
  }
  const given = await askForDecision(waitingFor);
  const by = await readGitUser();
  return given && ((fieldwork) => fieldwork[given.verdict](runId, { digest, by, reason: given.reason }));
}

/** Shows a run live until it ends, or until it waits for what nobody here gives it. */
export async function follow(session: Session, runId: string, options: Options): Promise<Result> {
  function leave() {
    say(`\nThe run goes on.\n  ${formatCommand(options, 'status', runId, '--wait')}  # rejoin it`);
    say(`  ${formatCommand(options, 'cancel', runId)}  # stop it`);
    process.exit(INTERRUPTED_EXIT);
  }
  await sayWebLink(session, runId);
  const onProgress = showProgress();
  const until = options.detach ? 'taken' : 'waiting';
  process.once('SIGINT', leave);
  try {
    for (;;) {
      const result = await session.use((fieldwork) => fieldwork.wait(runId, { until, onProgress }));
      if (!result.waitingFor || options.detach || !canAsk(options)) return result;
      const reply = await askForReply(runId, result.waitingFor);
      if (!reply) return result;
      // The reply is refused if it is invalid, or if somebody else was quicker. Either way the next look tells.
      await session.use(reply).catch((error) => {
        if (!(error instanceof BadInput)) throw error;
        say(error.message, 'red');
      });
    }
  } finally {
    process.off('SIGINT', leave);
  }
}

/** Prints a run's result, and gives the status to exit with. */
export function conclude(result: Result, options: Options): number {
  if (options.json) {
    printJson(result);
    const releases = result.waitingFor ? suggestCommands(result, options) : [];
    for (const [command, purpose] of releases) say(`${command}  # ${purpose}`);
  } else printReport(result, options);
  return chooseExitStatus([result]);
}
