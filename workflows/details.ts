import { describeOutage } from '../contracts/outage.js';
import type { Progress } from '../contracts/run.js';

/** Markdown that shows any text as text, a span a line. The web UI wraps a span, but cuts a block of code off. */
export const verbatim = (text: string) => text.replaceAll('`', "'").replace(/[^\r\n]+/g, (line) => `\` ${line} \``);

/** What the web UI shows of a run. */
export function renderDetails({ runId, title, status, step, stages, waitingFor, outage }: Progress): string {
  const lines = [
    verbatim(title),
    status === 'running' ? `**running**: ${verbatim(step)}` : `**${status}**`,
    ...(outage ? [verbatim(describeOutage(outage))] : []),
    stages.map((stage) => `- ${stage.name}: ${stage.status}`).join('\n'),
  ];
  if (waitingFor?.kind === 'approval') {
    const release = `fieldwork approve ${runId}\nfieldwork reject ${runId} --reason "..."`;
    lines.push(
      'Waiting for approval of:',
      verbatim(waitingFor.reasons.join('\n')),
      ...(waitingFor.plan ? ['To read the plan:', verbatim(`fieldwork status ${runId}`)] : []),
      'To release it:',
      verbatim(release),
    );
  } else if (waitingFor) {
    const questions = waitingFor.questions.map(({ id, text }) => `${id}: ${text}`);
    const release = `fieldwork answer ${runId} ${waitingFor.questions.map(({ id }) => `${id}="..."`).join(' ')}`;
    lines.push('Waiting for answers to:', verbatim(questions.join('\n')), 'To release it:', verbatim(release));
  }
  return lines.join('\n\n');
}
