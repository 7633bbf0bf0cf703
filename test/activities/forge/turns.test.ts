import { expect, it, vi } from 'vitest';
import { runInTurn } from '../../../activities/forge/driver/turns.js';

it('keeps the gap between the tasks of one key, after a failure too', async ({ onTestFinished }) => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const started = [];
  const failing = runInTurn('a', 1000, () => Promise.reject(new Error('refused')));
  runInTurn('a', 1000, async () => started.push('same key'));
  runInTurn('b', 1000, async () => started.push('other key'));
  await expect(failing).rejects.toThrow('refused');
  await vi.advanceTimersByTimeAsync(999);
  expect(started).toEqual(['other key']);
  await vi.advanceTimersByTimeAsync(1);
  expect(started).toEqual(['other key', 'same key']);
});
