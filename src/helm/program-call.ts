// What synth and the programs that Terraform runs must agree on.

/** The variable in which a provisioner gets its call, as JSON. */
export const CALL_VARIABLE: string = "SAFE_HELM_CALL";

/** The letters of base64. A sealed connection is its base64 with each letter moved along these by a random amount. */
export const SEAL_LETTERS: string = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
