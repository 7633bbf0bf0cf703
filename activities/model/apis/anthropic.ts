import Anthropic from '@anthropic-ai/sdk';
import { parseModelAddress } from '../../../contracts/model-address.js';
import type { ModelSettings } from '../../../contracts/settings.js';
import { type Api, readCount } from '../api.js';
import { CACHE_MARK, findPlacesToMark } from '../cache-marks.js';
import { faultInReply } from '../faults.js';
import { fitCallId, type Message, NOTHING, nameOrigin } from '../transcript.js';
import { buildClientOptions } from '../transport.js';

type Block = Anthropic.ContentBlockParam;

/** The API wants a limit, which covers thinking too. Every model from Claude 4 on takes this one. */
const MAX_TOKENS = 32_000;

const CUT_OFF = ['max_tokens', 'model_context_window_exceeded'];
const CALL_ID = /^[\w-]+$/;

function connect(model: ModelSettings): Anthropic {
  const address = model.baseUrl ? parseModelAddress(model.baseUrl) : undefined;
  return new Anthropic({
    ...buildClientOptions(model),
    // The client adds the version itself.
    baseURL: address ? address.origin + address.path.replace(/\/v1$/, '') : null,
    defaultQuery: address?.query,
  });
}

/** An empty text is refused, and so are thinking that was cut off before its signature, and a reply that ends in thinking. */
function keepAcceptable(blocks: Block[]): Block[] {
  const kept = blocks.filter((block) =>
    block.type === 'text' ? block.text.trim() : block.type !== 'thinking' || block.signature,
  );
  const isComplete = ['text', 'tool_use'].includes(kept.at(-1)?.type ?? '');
  return isComplete ? kept : [...kept, { type: 'text', text: NOTHING }];
}

function toBlocks(message: Message, origin: string): Block[] {
  if (message.role === 'tool')
    return [{ type: 'tool_result', tool_use_id: fitCallId(message.callId, CALL_ID), content: message.text }];
  if (message.role !== 'assistant') return [{ type: 'text', text: message.text }];
  if (message.raw.from === origin) return message.raw.items as Block[];
  const calls = message.calls.map(
    ({ id, name, arguments: json }): Block => ({
      type: 'tool_use',
      id: fitCallId(id, CALL_ID),
      name,
      input: JSON.parse(json),
    }),
  );
  return keepAcceptable([{ type: 'text', text: message.text }, ...calls]);
}

/** The results of a reply's calls, and whatever is said after them, make one turn of the user's. */
function toTurns(messages: Message[], origin: string) {
  const marked = findPlacesToMark(messages);
  const system: Block[] = [];
  const turns: { role: 'user' | 'assistant'; content: Block[] }[] = [];
  for (const [index, message] of messages.entries()) {
    const blocks = toBlocks(message, origin).map((block) => (marked.has(index) ? { ...block, ...CACHE_MARK } : block));
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const last = turns.at(-1);
    if (message.role === 'system') system.push(...blocks);
    else if (last?.role === role) last.content.push(...blocks);
    else turns.push({ role, content: blocks });
  }
  return { system: system.length ? (system as Anthropic.TextBlockParam[]) : undefined, messages: turns };
}

function chooseThinking(effort: Parameters<Api>[0]['effort']): Partial<Anthropic.MessageCreateParamsNonStreaming> {
  if (!effort) return {};
  if (effort === 'none') return { thinking: { type: 'disabled' } };
  return { thinking: { type: 'adaptive' }, output_config: { effort: effort === 'minimal' ? 'low' : effort } };
}

/** Anthropic's Messages API. Unlike the others, it counts cached input apart from the rest. */
export const anthropic: Api = async ({ model, effort, messages, tools, signal }) => {
  const response = await connect(model).messages.create(
    {
      model: model.name,
      max_tokens: MAX_TOKENS,
      ...toTurns(messages, nameOrigin(model)),
      tools: tools.map(({ parameters, ...rest }) => ({ ...rest, input_schema: { ...parameters, type: 'object' } })),
      ...chooseThinking(effort),
    },
    { signal },
  );
  const { error } = { ...response } as { error?: object };
  if (error) throw faultInReply(error);
  if (!Array.isArray(response?.content)) throw new Error(`The reply holds no content: ${JSON.stringify(response)}`);
  const { content, usage, stop_reason: reason } = response;
  const calls = content.filter((block) => block.type === 'tool_use');
  const text = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('');
  const cachedTokens = readCount(usage?.cache_read_input_tokens);
  const cacheWriteTokens = readCount(usage?.cache_creation_input_tokens);
  return {
    text,
    calls: calls.map(({ id, name, input }) => ({ id, name, arguments: JSON.stringify(input) })),
    rebuildItems: (mended) =>
      keepAcceptable(
        content.map((block) => {
          const call = block.type === 'tool_use' ? mended[calls.indexOf(block)] : undefined;
          if (!call) return block;
          return { ...block, id: fitCallId(call.id, CALL_ID), name: call.name, input: JSON.parse(call.arguments) };
        }) as Block[],
      ),
    isCutOff: CUT_OFF.includes(reason ?? ''),
    refusal: reason === 'refusal' ? response.stop_details?.explanation || text || 'it gave no reason' : undefined,
    usage: usage && {
      inputTokens: readCount(usage.input_tokens) + cachedTokens + cacheWriteTokens,
      cachedTokens,
      cacheWriteTokens,
      outputTokens: readCount(usage.output_tokens),
    },
  };
};
