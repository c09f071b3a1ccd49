import { IConstruct } from "constructs";

interface Store<K, V> {
  has(key: K): boolean;
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** The stored value for a key, computed on first use. */
export function memo<K, V>(store: Store<K, V>, key: K, compute: () => V): V {
  if (!store.has(key)) store.set(key, compute());
  return store.get(key) as V;
}

const stores: WeakMap<IConstruct, Map<string, unknown>> = new WeakMap();

/** A value shared by everything that asks the same construct (a stack or the app) for the same key. */
export function shared<V>(owner: IConstruct, key: string, compute: () => V): V {
  return memo(
    memo(stores, owner, () => new Map<string, unknown>()),
    key,
    compute,
  ) as V;
}
