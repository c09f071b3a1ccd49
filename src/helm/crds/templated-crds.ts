/** Where the CRDs in a chart's `templates/` go. */
export enum TemplatedCrds {
  /** They are rendered at synth, which needs `helm`, and each becomes its own resource. */
  SEPARATE = "SEPARATE",

  /** They stay in the release, where they are guarded and outlive it. */
  IN_RELEASE = "IN_RELEASE",
}
