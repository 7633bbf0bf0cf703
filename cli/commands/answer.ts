import { BadInput } from '../../contracts/bad-input.js';
import type { Question } from '../../contracts/result.js';
import { INTERRUPTED_EXIT } from '../invocation/exit-status.js';
import { formatCommand, type Options } from '../invocation/options.js';
import { withRun } from '../session/open.js';
import { print } from '../terminal/print.js';
import { askAll, canAsk } from '../terminal/prompts.js';

/** Each word is KEY=VALUE. Where there is one question, its answer may stand alone. */
function readAnswers(words: string[], questions: Question[]): Record<string, string> {
  const asked = (word: string) => questions.find(({ id }) => word.startsWith(`${id}=`));
  const advice = `Write KEY=VALUE for:\n${questions.map(({ id, text }) => `  ${id}: ${text}`).join('\n')}`;
  const [first] = words;
  if (first === undefined) throw new BadInput(`No answer was given. ${advice}`);
  const [only, ...others] = questions;
  if (only && !others.length && !/^[\w:/-]+=/.test(first)) return { [only.id]: words.join(' ') };
  return Object.fromEntries(
    words.map((word) => {
      const question = asked(word);
      if (!question) throw new BadInput(`"${word}" answers nothing that was asked. ${advice}`);
      return [question.id, word.slice(question.id.length + 1)];
    }),
  );
}

export default function answer(run: string, words: string[], options: Options): Promise<number> {
  return withRun(run, options, async (session, runId) => {
    const { waitingFor } = await session.use((fieldwork) => fieldwork.progress(runId));
    if (waitingFor?.kind !== 'answers') {
      const status = formatCommand(options, 'status', runId);
      throw new BadInput(`The run ${runId} does not wait for answers. \`${status}\` shows where it is.`);
    }
    const { questions, digest } = waitingFor;
    const answers = !words.length && canAsk(options) ? await askAll(questions) : readAnswers(words, questions);
    if (!answers) return INTERRUPTED_EXIT;
    await session.needWorker({ run: runId });
    await session.use((fieldwork) => fieldwork.answer(runId, { digest, answers }));
    print(`Answered ${Object.keys(answers).join(', ')}.`);
    print(`${formatCommand(options, 'status', runId, '--wait')}  # follow the run, or see what it still asks`);
    return 0;
  });
}
