import type { Question, WaitingFor } from '../../contracts/result.js';
import type { Options } from '../invocation/options.js';
import { plain, printSections, say } from './print.js';
import { buildPreviewSections } from './wait.js';

export const canAsk = ({ yes }: Options) => !yes && Boolean(process.stdin.isTTY && process.stderr.isTTY);

const output = process.stderr;

/** The person's answer, or nothing if they backed out. */
export async function ask({ text: question, choices }: Question): Promise<string | undefined> {
  const { select, text } = await import('@clack/prompts');
  const message = plain(question);
  const answer = choices?.length
    ? await select({ output, message, options: choices.map((value) => ({ value, label: plain(value) })) })
    : await text({ output, message, validate: (typed) => (typed?.trim() ? undefined : 'Type an answer.') });
  return typeof answer === 'string' ? answer : undefined;
}

/** An answer to every question, by id, or nothing if the person backed out. */
export async function askAll(questions: Question[]): Promise<Record<string, string> | undefined> {
  const answers: Record<string, string> = {};
  for (const question of questions) {
    const answer = await ask(question);
    if (answer === undefined) return undefined;
    answers[question.id] = answer;
  }
  return answers;
}

/** The person's verdict, or nothing if they leave it for later. That comes first, so a stray Enter approves nothing. */
export async function askForDecision(waitingFor: Extract<WaitingFor, { kind: 'approval' }>) {
  const { text } = await import('@clack/prompts');
  printSections(buildPreviewSections(waitingFor), say);
  const question = ['This needs approval:', ...waitingFor.reasons.map((reason) => `- ${reason}`)].join('\n');
  const verdict = await ask({ id: 'verdict', text: question, choices: ['decide later', 'approve', 'reject'] });
  if (verdict !== 'approve' && verdict !== 'reject') return undefined;
  const reason = await text({ output, message: 'Why? (optional)' });
  return typeof reason === 'string' ? ({ verdict, reason: reason || undefined } as const) : undefined;
}
