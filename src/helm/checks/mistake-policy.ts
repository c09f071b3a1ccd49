/** What happens at synth to values that Helm would accept, but that are probably not meant. */
export enum MistakePolicy {
  /** Each is a warning. */
  WARN = "WARN",

  /** They are an error. */
  STRICT = "STRICT",

  /** They are not looked for. */
  IGNORE = "IGNORE",
}
