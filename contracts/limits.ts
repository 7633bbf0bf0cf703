const KB = 1024;

/** Sizes past which input is refused. They lie well above real use, and keep every Temporal payload under 2 MB. */
export const LIMITS = {
  /** Also of an update. */
  requestBytes: 256 * KB,
  requestDepth: 12,
  /** In one YAML file. The parser searches the whole document for each. */
  aliases: 200,
  fields: 100,
  batchRows: 1000,
  batchBytes: 1536 * KB,
  /** A workflow's argument: a request, and what goes with it. */
  argumentBytes: 512 * KB,
  /** Anything else that goes to Temporal. */
  payloadBytes: 1792 * KB,
  /** A larger file is neither searched nor edited. */
  fileBytes: 2048 * KB,
  sites: 2000,
  /** The entries of a result's `impact`. */
  impact: 4000,
  specialistsAtOnce: 20,
} as const;

export const inKilobytes = (bytes: number) => `${bytes / KB} KB`;
