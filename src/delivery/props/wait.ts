/** A state of one object that an apply waits for. It has either `condition` or `field`. */
export interface WaitFor {
  /** The object's API version, such as `cert-manager.io/v1`. */
  readonly apiVersion: string;

  /** The object's kind. The cluster need not serve it yet. */
  readonly kind: string;

  /** The object's name. It need not exist yet, nor belong to the construct. */
  readonly name: string;

  /**
   * The object's namespace. A cluster-wide kind ignores it.
   *
   * @default - the construct's namespace
   */
  readonly namespace?: string;

  /**
   * The type of an entry in `status.conditions`, such as `Ready`.
   *
   * @default - `field` is waited for
   */
  readonly condition?: string;

  /**
   * The path of a field, written as for `set`, such as `status.loadBalancer.ingress[0].ip`.
   *
   * @default - `condition` is waited for
   */
  readonly field?: string;

  /**
   * The condition's status, or the field's value as text.
   *
   * @default - "True" for a condition, and for a field anything that is not empty
   */
  readonly value?: string;

  /**
   * How many seconds to wait, from when the construct has been applied.
   *
   * @default - the construct's `timeout`
   */
  readonly timeout?: number;
}
