export type Limit = <T>(work: () => Promise<T>) => Promise<T>;

/** Lets at most `count` pieces of work run at once. The rest wait in order. */
export function limit(count: number): Limit {
  const waiting: (() => void)[] = [];
  let free = count;
  return async (work) => {
    if (free > 0) free--;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}
