// A worker with the SDK's defaults, and an activity that does nothing.
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';

const [address, codePath] = process.argv.slice(2);
Runtime.install({ logger: new DefaultLogger('ERROR') });
const worker = await Worker.create({
  connection: await NativeConnection.connect({ address }),
  taskQueue: 'bare',
  workflowBundle: { codePath },
  activities: { nothing: async () => {} },
});
process.on('disconnect', () => process.exit());
process.send('polling');
await worker.run();
