import type OpenAI from 'openai';
import { type Api, readCount } from '../api.js';
import { faultInReply } from '../faults.js';
import { connect } from '../openai-client.js';
import { type Message, nameOrigin } from '../transcript.js';

type Wire = OpenAI.Responses.ResponseInputItem;

const UNFINISHED = ['failed', 'cancelled', 'queued', 'in_progress'];

function toWire(message: Message, origin: string): Wire[] {
  if (message.role === 'tool') return [{ type: 'function_call_output', call_id: message.callId, output: message.text }];
  if (message.role !== 'assistant') return [{ role: message.role, content: message.text }];
  if (message.raw.from === origin) return message.raw.items as Wire[];
  return [
    // llama.cpp's server refuses an assistant's message that does not state its type.
    ...(message.text ? [{ type: 'message' as const, role: 'assistant' as const, content: message.text }] : []),
    ...message.calls.map(({ id, name, arguments: json }) => ({
      type: 'function_call' as const,
      call_id: id,
      name,
      arguments: json,
    })),
  ];
}

/** Stores nothing with the provider: reasoning comes back encrypted, and is sent again with each turn. */
export const responses: Api = async ({ model, effort, messages, tools, cacheKey, signal }) => {
  const { client, name } = connect(model);
  const body = {
    model: name,
    input: messages.flatMap((message) => toWire(message, nameOrigin(model))),
    tools: tools.map((tool) => ({ type: 'function' as const, strict: false, ...tool })),
    reasoning: effort && { effort },
    store: false,
    prompt_cache_key: cacheKey,
  };
  const response = await client.responses
    .create({ ...body, include: ['reasoning.encrypted_content'] }, { signal })
    // A model that does not reason may refuse to be asked for its reasoning.
    .catch((error) => (error.param === 'include' ? client.responses.create(body, { signal }) : Promise.reject(error)));
  if (response?.error || UNFINISHED.includes(response?.status ?? '')) throw faultInReply(response.error ?? {});
  if (!Array.isArray(response?.output)) throw new Error(`The reply holds no output: ${JSON.stringify(response)}`);
  const { output, usage } = response;
  const calls = output.filter((item) => item.type === 'function_call');
  const parts = output.flatMap((item) => (item.type === 'message' ? item.content : []));
  const stoppedBy = response.incomplete_details?.reason;
  // Reasoning that nothing follows, as when a reply is cut off, is refused as input.
  const whole = output.slice(0, output.findLastIndex((item) => item.type !== 'reasoning') + 1);
  return {
    text: parts.flatMap((part) => (part.type === 'output_text' ? part.text : [])).join(''),
    calls: calls.map((call) => ({ id: call.call_id, name: call.name, arguments: call.arguments })),
    rebuildItems: (mended) =>
      whole.map((item) => {
        const call = item.type === 'function_call' ? mended[calls.indexOf(item)] : undefined;
        return call ? { ...item, call_id: call.id, name: call.name, arguments: call.arguments } : item;
      }),
    isCutOff: stoppedBy === 'max_output_tokens' || response.status === 'incomplete',
    refusal:
      parts.find((part) => part.type === 'refusal')?.refusal ??
      (stoppedBy === 'content_filter' ? 'the content filter stopped the reply' : undefined),
    usage: usage && {
      inputTokens: readCount(usage.input_tokens),
      cachedTokens: readCount(usage.input_tokens_details?.cached_tokens),
      outputTokens: readCount(usage.output_tokens),
    },
  };
};
