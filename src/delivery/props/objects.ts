import { CrdOptions } from "./crds";
import { CommonOptions } from "./release";
import { Delivery, RemovalPolicy } from "../options";

/** Props for `KubernetesObjects`. */
export interface KubernetesObjectsProps extends CommonOptions, CrdOptions {
  /** A name for the set. Its release is `obj-<name>`. */
  readonly name: string;

  /**
   * Where objects that name no namespace go, and where the release is recorded.
   *
   * @default "default"
   */
  readonly namespace?: string;

  /**
   * Objects as plain data, which may hold tokens.
   *
   * @default - none
   */
  readonly objects?: any[];

  /**
   * YAML or JSON files, each with any number of objects.
   *
   * @default - none
   */
  readonly files?: string[];

  /**
   * How the objects reach the cluster.
   *
   * @default Delivery.HELM
   */
  readonly delivery?: Delivery;

  /**
   * Take over objects that already exist. Under `Delivery.MANIFEST`, all of them must.
   *
   * @default false
   */
  readonly adoptExisting?: boolean;

  /**
   * What happens to an object when it leaves the set, or the set leaves the stack. CRDs follow `crdRemovalPolicy`.
   *
   * @default RemovalPolicy.DESTROY
   */
  readonly removalPolicy?: RemovalPolicy;

  /**
   * Under `Delivery.MANIFEST`, the paths of declared fields that others change, such as a map to which a controller adds
   * keys. They hold for every object of the set. Your edits of such a field are applied, and outside edits stay.
   *
   * @default - labels, annotations, and the maps that the API server itself adds keys to
   */
  readonly computedFields?: string[];

  /**
   * Create `namespace` if it is missing. It is never deleted.
   *
   * @default false
   */
  readonly createNamespace?: boolean;

  /**
   * Wait until workloads are ready, and on destroy until finalizers have run.
   *
   * @default - true, unless claims are all that there is to wait for: they may bind only once a Pod uses them
   */
  readonly wait?: boolean;

  /**
   * How many seconds to wait.
   *
   * @default 300
   */
  readonly timeout?: number;
}
