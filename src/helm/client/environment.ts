import { basicAuth, Credentials } from "../remote/credentials";

export interface RegistryLogin extends Credentials {
  /** The registry's host, or an address in it. */
  readonly url: string;
}

/** Points Helm at the cluster of this kubeconfig, and at no other. */
export function clusterEnv(kubeconfig: string): NodeJS.ProcessEnv {
  const overrides = Object.keys(process.env).filter((name) => /^HELM_(KUBE|NAMESPACE)/.test(name));
  return { ...Object.fromEntries(overrides.map((name) => [name, undefined])), KUBECONFIG: kubeconfig };
}

/** The content of the file that HELM_REGISTRY_CONFIG names. */
export function registryConfig(logins: readonly RegistryLogin[]): object {
  const auths = logins.map((login) => {
    const [host] = login.url.replace(/^\w+:\/\//, "").split("/");
    // Docker Hub's logins are looked up under an older address.
    const key = /^(registry-1\.)?docker\.io$/.test(host) ? "https://index.docker.io/v1/" : host;
    return [key, { auth: basicAuth(login) }];
  });
  return { auths: Object.fromEntries(auths) };
}
