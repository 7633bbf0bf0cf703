import { fitCallId } from '../transcript.js';
import type { ChatMessage, Family } from './family.js';

const CALL_ID = /^[a-zA-Z0-9]{9}$/;

function fitIds(message: ChatMessage): ChatMessage {
  if (message.role === 'tool') return { ...message, tool_call_id: fitCallId(message.tool_call_id, CALL_ID) };
  if (message.role !== 'assistant') return message;
  return { ...message, tool_calls: message.tool_calls?.map((call) => ({ ...call, id: fitCallId(call.id, CALL_ID) })) };
}

/**
 * Mistral's validator takes only ids of nine letters and digits for its older models, and until April 2026 took no
 * user's message straight after a tool's. Its models' chat templates also refuse two of the user's in a row.
 */
export const mistral: Family = {
  fitMessages(messages) {
    const fitted: ChatMessage[] = [];
    for (const message of messages.map(fitIds)) {
      const last = fitted.at(-1);
      if (message.role !== 'user') fitted.push(message);
      else if (last?.role === 'user')
        fitted.splice(-1, 1, { ...last, content: `${last.content}\n\n${message.content}` });
      else if (last?.role === 'tool') fitted.push({ role: 'assistant', content: 'I have the results.' }, message);
      else fitted.push(message);
    }
    return fitted;
  },
};
