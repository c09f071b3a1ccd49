import { CONFIG, PLAN } from "../../../../src/cli/terraform/formats";
import { Plan } from "../../../../src/cli/terraform/plan";
import { scopeOf, traversalsIn } from "../../../../src/cli/terraform/scope";

const change = (address: string, rest: object = {}) => {
  const [type, name] = address.split(".").slice(-2);
  return { address, mode: "managed", type, name, change: { actions: ["create"], after: {} }, ...rest };
};

test("order follows depends_on, references, locals and modules, at any distance", () => {
  const resources = [
    { address: "x.first" },
    { address: "x.second", expressions: { a: { references: ["local.name"] } } },
    { address: "x.last", depends_on: ["module.m"] },
    { address: "x.apart" },
  ];
  const module_calls = { m: { depends_on: ["x.second"], module: { resources: [{ address: "x.inner" }] } } };
  const resource_changes = ["x.first", "x.second", "module.m.x.inner[0]", "x.apart", "x.last"].map((one) =>
    change(one),
  );
  const plan = new Plan(
    PLAN.parse({ configuration: { root_module: { resources, module_calls } }, resource_changes }),
    CONFIG.parse({ locals: { name: "${x.first.id}" } }),
  );
  const before = (index: number) =>
    plan.resources.filter((one) => plan.precedes(one, plan.resources[index])).map((one) => one.address);
  expect([before(0), before(4)]).toEqual([[], ["x.first", "x.second", "module.m.x.inner[0]"]]);
});

test("a scope has the plan's values, and a placeholder in the shape that each unknown is used in", () => {
  const plan = {
    variables: { region: { value: "eu" } },
    prior_state: {
      values: { root_module: { resources: [{ mode: "data", type: "auth", name: "a", values: { token: "fresh" } }] } },
    },
    resource_changes: [
      change("lb.web", { change: { after: { port: 80 }, after_unknown: { status: true } } }),
      change("lb.unused"),
    ],
  };
  const template = "${var.region} ${data.auth.a.token} ${lb.web.status[0].ip}:${lb.web.port} ${module.m.out}";
  expect(scopeOf(PLAN.parse(plan), traversalsIn(template), "?")).toEqual({
    var: { region: "eu" },
    path: { module: ".", root: "." },
    data: { auth: { a: { token: "fresh" } } },
    lb: { web: { port: 80, status: [{ ip: "?" }] } },
    module: { m: { out: "?" } },
  });
});
