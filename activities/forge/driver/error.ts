interface Details {
  final: boolean;
  status?: number;
  retryAfterMs?: number;
}

/** A call to a forge failed. Nothing here tries again: that is Temporal's job. */
export class ForgeError extends Error {
  override readonly name = 'ForgeError';
  /** Trying again cannot help until a person mends the cause. */
  readonly final: boolean;
  readonly status?: number;
  /** How long the forge asks to be left alone. */
  readonly retryAfterMs?: number;
  /** Set if the forge is down, or limits the rate of calls. */
  readonly awaited?: string;

  constructor(message: string, { final, status, retryAfterMs }: Details) {
    super(message);
    this.final = final;
    this.status = status;
    this.retryAfterMs = retryAfterMs;
    const isDown = status === undefined || status === 408 || status >= 500 || retryAfterMs !== undefined;
    if (!final && isDown) this.awaited = 'the forge';
  }
}

/** The call's result, or nothing if the forge refused it for good: with one of `statuses`, where any are given. */
export async function unlessRefused<Value>(call: Promise<Value>, ...statuses: number[]): Promise<Value | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof ForgeError && error.final && (!statuses.length || statuses.includes(error.status ?? 0)))
      return;
    throw error;
  }
}
