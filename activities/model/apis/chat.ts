import type OpenAI from 'openai';
import { type Api, readCount } from '../api.js';
import type { Family } from '../families/family.js';
import { findFamily } from '../families/index.js';
import { faultInReply } from '../faults.js';
import { connect } from '../openai-client.js';
import { type Message, NOTHING, nameOrigin } from '../transcript.js';

type Wire = OpenAI.ChatCompletionMessageParam;

/** What other servers add to OpenAI's reasons for the end of a reply. */
const BROKE_OFF = ['error', 'abort', 'insufficient_system_resource'];
const CUT_OFF = ['length', 'model_length', 'model_context_window_exceeded'];

/** Some servers give the content in parts, with the reasoning among them. */
const joinText = (content: string | { text?: string }[] | null) =>
  Array.isArray(content) ? content.map(({ text }) => text ?? '').join('') : (content ?? '');

function toWire(message: Message, origin: string, family: Family): Wire {
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.text };
  if (message.role !== 'assistant') return { role: message.role, content: message.text };
  if (message.raw.from === origin) return message.raw.items[0] as Wire;
  const calls = message.calls.map(({ id, name, arguments: json }) => ({
    id,
    type: 'function' as const,
    function: { name, arguments: json },
    ...family.foreignCallKeys,
  }));
  return calls.length
    ? { role: 'assistant', content: message.text || null, tool_calls: calls }
    : { role: 'assistant', content: message.text || NOTHING };
}

/** Sends no temperature, token limit or tool_choice: each is refused by some server. */
export const chat: Api = async ({ model, effort, messages, tools, signal }) => {
  const { client, name } = connect(model);
  const family = findFamily(model);
  const sent = messages.map((message) => toWire(message, nameOrigin(model), family));
  const response = await client.chat.completions.create(
    {
      model: name,
      messages: family.fitMessages?.(sent) ?? sent,
      tools: tools.map((tool) => ({ type: 'function', function: family.fitTool?.(tool) ?? tool })),
      reasoning_effort: effort,
    },
    { signal },
  );
  const choice = response?.choices?.[0];
  const { error } = { ...response, ...choice } as { error?: object };
  if (error || BROKE_OFF.includes(choice?.finish_reason ?? '')) throw faultInReply(error ?? {});
  if (!choice?.message) throw new Error(`The reply holds no message: ${JSON.stringify(response)}`);
  const { message, finish_reason: reason } = choice;
  const calls = (message.tool_calls ?? []) as OpenAI.ChatCompletionMessageFunctionToolCall[];
  const { usage } = response;
  const inputTokens = readCount(usage?.prompt_tokens);
  const cache: { cached_tokens?: number; cache_write_tokens?: number } = { ...usage?.prompt_tokens_details };
  return {
    text: joinText(message.content),
    calls: calls.map((call) => ({ id: call.id, ...call.function })),
    restoreCall: (call) => family.restoreCall?.(call, tools) ?? call,
    rebuildItems: (mended) => [
      {
        ...message,
        role: 'assistant',
        // These two belong to replies alone, and strict servers refuse them in a request.
        refusal: undefined,
        annotations: undefined,
        content: mended.length ? (message.content ?? null) : message.content || NOTHING,
        tool_calls: mended.length
          ? mended.map(({ id, name, arguments: json }, index) => ({
              ...calls[index],
              index: undefined,
              id,
              type: 'function',
              function: { name, arguments: json },
            }))
          : undefined,
      },
    ],
    isCutOff: CUT_OFF.includes(reason),
    refusal: message.refusal || (reason === 'content_filter' ? 'the content filter stopped the reply' : undefined),
    usage: usage && {
      inputTokens,
      cachedTokens: readCount(cache.cached_tokens),
      cacheWriteTokens: readCount(cache.cache_write_tokens),
      // Gemini counts its reasoning only in the total.
      outputTokens: Math.max(
        readCount(usage.completion_tokens),
        inputTokens && readCount(usage.total_tokens) - inputTokens,
      ),
    },
  };
};
