import { DriftPolicy } from "../../src";
import { expectRefactorsToKeepObjects } from "../support/refactors";

test.each([
  [2, DriftPolicy.REPAIR],
  [3, DriftPolicy.IGNORE],
  [4, DriftPolicy.REPAIR],
  [5, DriftPolicy.IGNORE],
])("random refactors never change a declared object's UID, with seed %i and %s", (seed, driftPolicy) =>
  expectRefactorsToKeepObjects(seed, 4, driftPolicy),
);
