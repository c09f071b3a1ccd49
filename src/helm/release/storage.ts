/** The kind of object in which Helm keeps its releases, as a `HELM_DRIVER`. */
export type Storage = "secret" | "configmap";

/** Nothing for a driver that keeps them outside the cluster. */
export function storageOf(driver: string): Storage | undefined {
  return (["secret", "configmap"] as const).find((storage) => [storage, `${storage}s`].includes(driver.toLowerCase()));
}
