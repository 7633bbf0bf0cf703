/** Offsets into a text; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

/** A node of any parser's tree. */
export interface Node extends Span {
  kind: string;
  /** In order, with comments and without punctuation. */
  children(): Node[];
  field(name: string): Node | undefined;
}

export interface SyntaxProblem {
  offset: number;
  message: string;
}

export interface Tree {
  root: Node;
  errors(): SyntaxProblem[];
  /** Every node of these kinds, in order. */
  find(kinds: string[]): Node[];
}

export const holds = ({ start, end }: Span, offset: number) => start <= offset && offset < end;

export const isComment = ({ kind }: Node) => kind.endsWith('comment');

/** The one of some spans, which are in order and apart, that holds an offset. */
export function findSpan<T extends Span>(spans: T[], offset: number): T | undefined {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((spans[middle] as T).end <= offset) low = middle + 1;
    else high = middle;
  }
  const found = spans[low];
  return found && holds(found, offset) ? found : undefined;
}

export function once<T>(compute: () => T): () => T {
  let kept: { value: T } | undefined;
  return () => {
    kept ??= { value: compute() };
    return kept.value;
  };
}
