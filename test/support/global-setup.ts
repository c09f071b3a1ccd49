import { startControlPlane } from "../../testbed/control-plane";

/** One control plane serves every end-to-end test file. Each test has its own namespace. */
export default async function setup() {
  // Go's collector and the keys between Terraform and its providers are a third of a small plan.
  Object.assign(process.env, { GOGC: "600", TF_DISABLE_PLUGIN_TLS: "1" });
  const plane = await startControlPlane();
  process.env.SAFE_HELM_TEST_CLUSTER = plane.cluster.folder;
  Object.assign(globalThis, { sharedControlPlane: plane });
}
