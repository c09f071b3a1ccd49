import { expectRefactorsToKeepObjects } from "../../support/refactors";

test("random refactors of all six constructs never change a declared object's UID", () =>
  expectRefactorsToKeepObjects(1, 2));
