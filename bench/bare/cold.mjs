// Starts a server and a worker the SDK's own way, and says so once a workflow with no steps shows that both work.
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';

const [path, dbFilename, codePath] = process.argv.slice(2);
Runtime.install({ logger: new DefaultLogger('ERROR') });
const server = await TestWorkflowEnvironment.createLocal({
  server: {
    executable: { type: 'existing-path', path },
    dbFilename,
    extraArgs: ['--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=NORMAL'],
  },
});
const worker = await Worker.create({
  connection: server.nativeConnection,
  taskQueue: 'bare',
  workflowBundle: { codePath },
});
await worker.runUntil(async () => {
  await server.client.workflow.execute('bare', { workflowId: 'bare', taskQueue: 'bare', args: [[]] });
  console.log('started');
});
await server.teardown();
