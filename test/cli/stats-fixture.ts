export const HOUR = 3_600_000;
export const usage = (inputTokens) => ({ modelCalls: 1, inputTokens, cachedTokens: 0, outputTokens: 10 });
export const merged = (editedLines, hours = 1) => ({
  state: 'merged',
  lines: 10,
  editedLines,
  mergedAt: new Date(hours * HOUR).toISOString(),
});
