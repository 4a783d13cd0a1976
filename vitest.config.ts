import { defineConfig } from 'vitest/config';

const shared = { testTimeout: 120_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    globalSetup: ['test/support/build-once.ts'],
    projects: [
      { test: { ...shared, name: 'local', include: ['test/**/*.test.ts'], exclude: ['test/live/**'] } },
      { test: { ...shared, name: 'live', include: ['test/live/**/*.test.ts'], fileParallelism: false } },
    ],
  },
});
