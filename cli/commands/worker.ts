import { isIP } from 'node:net';
import getPort from 'get-port';
import { BadInput } from '../../contracts/bad-input.js';
import { readSettings } from '../../contracts/settings.js';
import { serveHealth } from '../../worker/health.js';
import { type RunningWorker, startWorker } from '../../worker.js';
import { DEFAULT_WORKSPACE, type Options } from '../invocation/options.js';

const LOOPBACK = '127.0.0.1';
const USUAL_PORTS = { metrics: 9464, health: 9465 };

/** How long after the grace period cancelled activities get to end. The SDK would wait for ever on a lost server. */
const LAST_SECONDS = 15;

type Flags = Options & Partial<Record<keyof typeof USUAL_PORTS, string>>;

/** With no flag, `usual` if that port is free, and else any that is. The log names it. */
async function chooseAddress(flag: string, written: string | undefined, usual?: number): Promise<string | undefined> {
  if (written === 'off') return undefined;
  if (written === undefined) return `${LOOPBACK}:${await getPort({ host: LOOPBACK, port: usual })}`;
  const [, host = LOOPBACK, port] = /^(?:([\d.]+|\[.+\]):)?(\d+)$/.exec(written) ?? [];
  if (isIP(host.replace(/[[\]]/g, '')) && Number(port) > 0 && Number(port) < 65_536) return `${host}:${port}`;
  throw new BadInput(`--${flag}: "${written}" is not an address. Write a port, IP:PORT, or off.`);
}

/** The first signal lets activities end. A second exits at once: Temporal hands their work to another worker. */
function stopOnSignals({ log, stop }: RunningWorker): void {
  const { graceSeconds } = readSettings(process.env);
  let isStopping = false;
  const abandon = () => {
    log.warn('Worker exits with work under way');
    process.exit(1);
  };
  const onSignal = (signal: string) => {
    if (isStopping) abandon();
    isStopping = true;
    log.info('Worker stopping', { signal, graceSeconds });
    setTimeout(abandon, (graceSeconds + LAST_SECONDS) * 1000).unref();
    // A failure is reported through `done`.
    stop().catch(() => {});
  };
  process.on('SIGTERM', onSignal).on('SIGINT', onSignal);
}

export default async function worker(files: string[], flags: Flags): Promise<void> {
  const named = [...files, ...(flags.workspace ? [flags.workspace] : [])];
  let running: RunningWorker | undefined;
  const health = await chooseAddress('health', flags.health, USUAL_PORTS.health);
  const server =
    health && (await serveHealth(health, async () => (running ? running.problem() : 'The worker is starting.')));
  // Two workers that start together could both find the usual port free. It goes to the one that holds the other.
  const isSecond = flags.health === undefined && health !== `${LOOPBACK}:${USUAL_PORTS.health}`;
  const metrics = await chooseAddress('metrics', flags.metrics, isSecond ? undefined : USUAL_PORTS.metrics);
  running = await startWorker({ workspaces: named.length ? named : [DEFAULT_WORKSPACE], metrics });
  stopOnSignals(running);
  running.log.info('Serving', {
    health: health && `http://${health}/health`,
    metrics: metrics && `http://${metrics}/metrics`,
  });
  await running.done;
  if (server) server.closeAllConnections();
  running.log.info('Worker stopped');
}
