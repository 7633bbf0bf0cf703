export const CACHE_MARK = { cache_control: { type: 'ephemeral' } } as const;

/**
 * Claude caches a request only up to a mark, of which it takes four. These go on the system prompt, which all of a
 * specialist's runs share; on the end, for the next turn; and on the end of the turn before, since a mark looks back
 * only twenty blocks for what was cached.
 */
export function findPlacesToMark(messages: { role: string }[]): Set<number> {
  const lastOf = (role: string) => messages.findLastIndex((message) => message.role === role);
  const places = [lastOf('system'), lastOf('assistant') - 1, messages.length - 1];
  return new Set(places.filter((place) => messages[place] && messages[place].role !== 'assistant'));
}
