import { chmod, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'rolldown';

const built = (path) => fileURLToPath(new URL(`../dist/${path}`, import.meta.url));

// Bundling the workflows ahead of time saves every worker's start about five seconds and 130 MB.
const { code } = await bundleWorkflowCode({
  workflowsPath: built('workflows/index.js'),
  workflowInterceptorModules: [built('workflows/bounds.js')],
  payloadConverterPath: built('workflows/bounds.js'),
  logger: new DefaultLogger('ERROR'),
});
await writeFile(built('workflow-bundle.js'), code);

// A person waits for the embedded host, and Node loads a few large modules much sooner than hundreds of small ones.
await build({
  input: built('cli/host/main.js'),
  platform: 'node',
  external: /^(?!zod$)[\w@]/,
  output: { dir: built('host'), chunkFileNames: '[name].js' },
});

await chmod(built('cli/main.js'), 0o755);
