import { expectRefactorsToKeepObjects } from "../support/refactors";

test.each([2, 3, 4, 5, 6, 7])("random refactors never change a declared object's UID, seed %i", (seed) =>
  expectRefactorsToKeepObjects(seed, 5),
);
