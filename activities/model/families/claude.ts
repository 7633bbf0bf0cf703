import { CACHE_MARK, findPlacesToMark } from '../cache-marks.js';
import type { ChatMessage, Family } from './family.js';

/** Claude as OpenRouter names it, which passes on the marks of a message that comes in parts. */
export const claude: Family = {
  fitMessages(messages) {
    const marked = findPlacesToMark(messages);
    return messages.map((message, index) =>
      // An empty text can carry no mark.
      marked.has(index) && message.content
        ? ({ ...message, content: [{ type: 'text', text: message.content, ...CACHE_MARK }] } as ChatMessage)
        : message,
    );
  },
};
