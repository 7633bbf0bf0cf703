import { defineConfig } from 'vitest/config';

const shared = {
  testTimeout: 300_000,
  hookTimeout: 120_000,
  // Most tests start a worker. This has the SDK run workflows in the test's own thread, which makes that start six
  // times cheaper. Commands that tests start as processes do not inherit it.
  env: { TEMPORAL_DEBUG: 'true' },
  // In that mode each worker adds a listener to the process, and never removes it.
  execArgv: ['--disable-warning=MaxListenersExceededWarning'],
};

export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: 'test/support/temporal.ts',
    projects: [
      { test: { ...shared, name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/integration/**'] } },
      { test: { ...shared, name: 'integration', include: ['test/integration/**/*.test.ts'], testTimeout: 600_000 } },
    ],
  },
});
