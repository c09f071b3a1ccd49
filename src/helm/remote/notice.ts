/** Tells the user at once what synth is doing. A construct's annotations would be printed only after the wait. */
export function notice(message: string): void {
  // The cdktf command, which sets this variable, labels all of an app's standard error as errors.
  (process.env.CDKTF_OUTDIR ? process.stdout : process.stderr).write(`cdktf-safe-helm: ${message}\n`);
}
