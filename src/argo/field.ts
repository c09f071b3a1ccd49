/** A field that something other than Terraform owns. */
export class ArgoField {
  /** The `targetRevision` of every source. */
  public static readonly TARGET_REVISION: ArgoField = new ArgoField("targetRevision", true);

  /** The Helm parameters of every source, which Image Updater and `argocd app set -p` write. */
  public static readonly HELM_PARAMETERS: ArgoField = new ArgoField("helm.parameters", true);

  /** The Kustomize images of every source, which Image Updater writes. */
  public static readonly KUSTOMIZE_IMAGES: ArgoField = new ArgoField("kustomize.images", true);

  /** Whether and how the Application syncs without being asked. */
  public static readonly AUTOMATED_SYNC: ArgoField = new ArgoField("spec.syncPolicy.automated", false);

  /** One field by its path in the object, such as `spec.sources[1].targetRevision`. */
  public static fromPath(path: string): ArgoField {
    return new ArgoField(path, false);
  }

  /** @internal */
  public readonly _path: string;

  /**
   * Whether the path starts at each source, and not at the object.
   *
   * @internal
   */
  public readonly _inSources: boolean;

  private constructor(path: string, inSources: boolean) {
    this._path = path;
    this._inSources = inSources;
  }
}
