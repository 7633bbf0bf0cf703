/** The parts that are there, joined. */
export const phrase = (separator: string, ...parts: (string | false | undefined)[]) =>
  parts.filter(Boolean).join(separator);
