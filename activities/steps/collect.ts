import { parse as parseYaml } from 'yaml';
import type { Step } from '../../contracts/activities.js';
import { BadInput } from '../../contracts/bad-input.js';
import { missingInputs, parseRequest } from '../../contracts/request.js';
import type { WaitingFor } from '../../contracts/result.js';
import type { Input } from '../../contracts/template.js';
import { resetTo } from '../state/change.js';
import { repin, restateRequest } from '../state/pinned.js';
import type { Run } from '../state/run.js';
import { hash } from '../store/hash.js';
import { pinBranch } from './pin.js';

/** The questions for the inputs that the request still lacks, each after what was wrong with its last answer. */
export function listQuestions(run: Run, problems: Record<string, string> = {}): WaitingFor | undefined {
  const isAskedAgain = (kind: Input['kind']) => run.choices !== undefined && (kind === 'entity' || kind === 'name');
  const questions = missingInputs(run.template.inputs, run.request).map(([id, { ask, choices, kind }]) => ({
    id,
    text: [problems[id], isAskedAgain(kind) && 'Several have that name.', ask].filter(Boolean).join(' '),
    choices: isAskedAgain(kind) ? run.choices : choices,
  }));
  return questions.length ? { kind: 'answers', digest: hash([run.execution, questions]), questions } : undefined;
}

/** An answer as a person types it: `a, b`, `price: decimal`, or YAML. */
function typed({ kind }: Input, answer: unknown): unknown {
  if (typeof answer !== 'string') return answer;
  const items = answer.split(/,(?![^(<]*[)>])/).map((item) => item.trim());
  const isList = ['entity', 'names', 'fields', 'computed-fields'].includes(kind);
  if (kind === 'mapping' || (isList && /^\s*[[{]/.test(answer))) {
    try {
      return parseYaml(/^\s*[[{]/.test(answer) ? answer : `{${answer}}`);
    } catch {
      throw new BadInput('That is not valid YAML.');
    }
  }
  if (!kind.endsWith('fields')) return isList ? items : answer;
  return (answer.includes('=') ? [answer.trim()] : items).map((item) => {
    const [, name, type, expression] = /^([^\s:=]*)[\s:]*([^=]*?)\s*(?:=\s*(.*))?$/s.exec(item) ?? [];
    return { name, type: type || undefined, expression };
  });
}

export async function collect(run: Run, answers: Record<string, unknown>): Promise<Partial<Step>> {
  const { template } = run;
  const problems: Record<string, string> = {};
  for (const [id, input] of missingInputs(template.inputs, run.request)) {
    try {
      const request = parseRequest(template.inputs, { ...run.request, [id]: typed(input, answers[id]) }, '');
      if (input.kind === 'branch') {
        await repin(run, await pinBranch(run, run.ref.id, run.snapshot, template, request));
        resetTo(run, run.snapshot.start);
      }
      restateRequest(run, request);
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      problems[id] = error.message;
    }
  }
  return { waitingFor: listQuestions(run, problems) };
}
