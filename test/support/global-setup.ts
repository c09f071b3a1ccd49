import { startControlPlane } from "../../testbed/control-plane";

/** One control plane serves every end-to-end test file. Each test has its own namespace. */
export default async function setup() {
  const plane = await startControlPlane();
  process.env.SAFE_HELM_TEST_CLUSTER = plane.cluster.folder;
  Object.assign(globalThis, { sharedControlPlane: plane });
}
