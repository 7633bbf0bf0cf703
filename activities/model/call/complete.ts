import type { Usage } from '../../../contracts/result.js';
import type { Completion, Prompt } from '../api.js';
import { APIS } from '../apis/index.js';
import { classifyModelFault, finalFault } from '../faults.js';
import { addCost, nameKeyVariable } from '../settings.js';
import { type Call, type Message, nameOrigin, type Reply } from '../transcript.js';

/** Cutting a text can leave half of a surrogate pair, and servers refuse JSON that holds one. */
const makeWellFormed = (message: Message): Message => ({ ...message, text: Buffer.from(message.text).toString() });

/** One call, with no retry: Temporal does that. */
export async function complete(prompt: Prompt): Promise<{ reply: Reply; usage: Usage }> {
  const { model, messages } = prompt;
  if (!model.apiKey && !model.baseUrl)
    throw finalFault(`FIELDWORK_MODEL is set, but ${nameKeyVariable(model)} is not. Set it.`);
  const api = await APIS[model.api]();
  // A client's own time limit ends with the headers; this one covers a body that stalls.
  const deadline = AbortSignal.timeout(Math.ceil(model.timeoutSeconds * 1000));
  const completion = await api({
    ...prompt,
    effort: model.effort === 'default' ? undefined : model.effort,
    messages: messages.map(makeWellFormed),
    signal: AbortSignal.any([prompt.signal, deadline]),
  }).catch((error) => {
    prompt.signal.throwIfAborted();
    const late = new Error(`no reply within ${model.timeoutSeconds} s (FIELDWORK_MODEL_TIMEOUT).`);
    throw classifyModelFault(deadline.aborted ? late : error, model);
  });

  const taken = new Set(
    messages.flatMap((message) => (message.role === 'assistant' ? message.calls.map(({ id }) => id) : [])),
  );
  const calls = completion.calls.map((call, index) =>
    mendCall(call, taken, `call_${messages.length}_${index}`, completion),
  );
  const reply: Reply = {
    role: 'assistant',
    text: completion.text,
    calls: calls.map((call) => completion.restoreCall?.(call) ?? call),
    raw: { from: nameOrigin(model), items: completion.rebuildItems(calls) },
  };
  const usage = addCost(countUsage(completion, prompt, reply), model);
  if (completion.refusal) throw finalFault(`The model refused: ${completion.refusal.slice(0, 500)}`, usage);
  return { reply, usage };
}

function isObject(json: string): boolean {
  try {
    return JSON.parse(json)?.constructor === Object;
  } catch {
    return false;
  }
}

/** Broken arguments, and an empty or repeated id, would poison every later turn if they stayed in the transcript. */
function mendCall(call: Partial<Call>, taken: Set<string>, spareId: string, { isCutOff }: Completion): Call {
  const id = call.id && !taken.has(call.id) ? call.id : spareId;
  taken.add(id);
  const name = /^[\w-]{1,64}$/.test(call.name ?? '') ? (call.name as string) : 'unknown';
  const json =
    typeof call.arguments === 'string' ? call.arguments.trim() || '{}' : JSON.stringify(call.arguments ?? {});
  const problem = isCutOff
    ? 'Your reply was cut off, so this call was not run. Send it again, in smaller pieces.'
    : isObject(json)
      ? undefined
      : 'The arguments were not a JSON object. Send the call again.';
  return { id, name, arguments: isObject(json) ? json : '{}', problem };
}

/** Where the endpoint reports nothing, four characters count as a token, so that budgets still hold. */
function countUsage({ usage }: Completion, { messages, tools }: Prompt, reply: Reply): Usage {
  const estimate = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);
  const sent = messages.map((message) => (message.role === 'assistant' ? [message.text, message.calls] : message.text));
  return {
    modelCalls: 1,
    inputTokens: usage?.inputTokens || estimate([tools, sent]),
    cachedTokens: usage?.cachedTokens ?? 0,
    outputTokens: usage?.outputTokens || estimate([reply.text, reply.calls]),
    ...(usage?.cacheWriteTokens ? { cacheWriteTokens: usage.cacheWriteTokens } : {}),
  };
}
