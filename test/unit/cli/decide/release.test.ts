import { deploy } from "./support";
import { historyNotices, renderMethodFor, reusesValues } from "../../../../src/cli/decide/release";

test.each<[string, string[], object, string[]]>([
  ["create", [], {}, []],
  ["create", ["deployed"], {}, ["name-taken"]],
  ["create", ["deployed"], { upgrade_install: true }, ["taken-over"]],
  ["create", ["failed"], { replace: true }, ["retry"]],
  ["create", ["pending-install"], {}, ["blocked"]],
  ["update", ["deployed"], {}, []],
  ["update", ["failed", "deployed"], {}, ["retry"]],
  ["update", ["uninstalled"], {}, ["blocked"]],
])("%s over %j with %j gives %j", (action, statuses, settings, types) => {
  expect(historyNotices(deploy(action, statuses, settings), []).map(({ type }) => type)).toEqual(types);
});

test("an install fails if the same apply uninstalls its name", () => {
  expect(historyNotices(deploy("create", ["deployed"], { upgrade_install: true }), [deploy("delete").release])).toEqual(
    [{ fails: true, type: "name-leaving", address: "helm_release.web" }],
  );
});

test.each([
  ["update", ["deployed"], "release", "dry-run"],
  ["update", ["pending-upgrade"], "release", "template"],
  ["replace", [], "release", "offline"],
  ["replace", [], "objects", "dry-run"],
])("%s over %j of a %s is rendered by %s", (action, statuses, role, method) => {
  expect(renderMethodFor(deploy(action, statuses, {}, role))).toBe(method);
});

test.each([
  [{}, true],
  [{ values: ["# nothing"] }, true],
  [{ values: ["a: 1"] }, false],
  [{ set: [{ name: "a" }] }, false],
  [{ reset_values: true }, false],
  [{ values: ["a: 1"], reuse_values: true }, true],
])("an upgrade with %j reuses values: %s", (settings, expected) => {
  expect(reusesValues("update", deploy("update", [], settings).attributes)).toBe(expected);
});
