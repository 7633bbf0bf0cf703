/** Runs before each test file that shares its process, and fails one that leaves something changed for the next. */
import { afterAll, vi } from 'vitest';

const listSettings = () => ({
  ...process.env,
  'the working folder': process.cwd(),
  'the clock': vi.isFakeTimers() || vi.getMockedSystemTime() !== null,
});

const before = listSettings();

afterAll(() => {
  vi.restoreAllMocks();
  const after = listSettings();
  const changed = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
  if (changed.length)
    throw new Error(`Files share a process, so put back what this one changed: ${changed.join(', ')}.`);
});
