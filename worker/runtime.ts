import { setFlagsFromString } from 'node:v8';
import { type Logger, Runtime } from '@temporalio/worker';
import pino from 'pino';
import { maskSecrets } from '../activities/text/secrets.js';
import { BadInput } from '../contracts/bad-input.js';

export interface Telemetry {
  /** By default, logs go to standard error. */
  logFile?: string;
  /** The IP address and port at which Prometheus finds `/metrics`. By default there are none. */
  metrics?: string;
}

/** In the SDK's lines, `runId` is an execution's. In ours it is the run's, with which the id of every child begins. */
function createLogger(level: string, logFile: string | undefined): Logger {
  // A log on a full disk must not end the worker. Unless it is `sync`, pino would try for ever to write it at exit.
  const destination = pino.destination({ dest: logFile ?? 2, sync: true, maxLength: 1_000_000 }).on('error', () => {});
  const logger = pino({ level, hooks: { streamWrite: (line) => maskSecrets(line) } }, destination);
  const log = (as: string, message: string, fields: Record<string, unknown> = {}) => {
    const { taskToken: _, error, runId: execution, workflowRunId, ...meta } = fields;
    const runId = typeof meta.workflowId === 'string' ? meta.workflowId.split('/')[0] : undefined;
    // The SDK tells of every change of its state, and warns of the two queues that rightly have no workflows.
    const isChatter = meta.sdkComponent === 'worker' && (as === 'info' || message.startsWith('No workflows'));
    const shownAs = isChatter ? 'debug' : (as as pino.Level);
    logger[shownAs]({ runId, ...meta, execution: execution ?? workflowRunId, err: error }, message);
  };
  const at = (as: string) => log.bind(null, as);
  return {
    log: (as, message, fields) => log(as.toLowerCase(), message, fields),
    trace: at('trace'),
    debug: at('debug'),
    info: at('info'),
    warn: at('warn'),
    error: at('error'),
  };
}

let installed: Logger | undefined;

/** Temporal has one runtime a process, so the first worker's logging and metrics hold for all. */
export function installRuntime(level: string, { logFile, metrics }: Telemetry): Logger {
  if (installed) return installed;
  // On a large machine V8 lets a heap grow to four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  const logger = createLogger(level, logFile);
  const exporter = metrics && {
    prometheus: { bindAddress: metrics, countersTotalSuffix: true, unitSuffix: true, useSecondsForDurations: true },
  };
  try {
    Runtime.install({
      logger,
      shutdownSignals: [],
      telemetryOptions: {
        logging: { filter: { core: 'WARN', other: 'ERROR' }, forward: {} },
        metrics: exporter || undefined,
      },
    });
  } catch (error) {
    if (!metrics) throw error;
    throw new BadInput(`Metrics cannot be served at ${metrics} (${(error as Error).message}). Name a free address.`);
  }
  installed = logger;
  return logger;
}
