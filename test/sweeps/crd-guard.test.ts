import { compareGuard, Verdict } from "../support/guard-differential";

const FEATURES = [
  '"x-kubernetes-preserve-unknown-fields":true',
  '"x-kubernetes-embedded-resource":true',
  '"x-kubernetes-int-or-string":true',
  '"additionalProperties":true',
  '"additionalProperties":{',
  '"items":{"type":"array"',
  '"nullable":true',
  '"default":',
];

test("the guard refuses exactly where the API server loses or alters a value", async () => {
  const all: Awaited<ReturnType<typeof compareGuard>>[] = [];
  for (let seed = 1000; seed < 1020; seed += 5) all.push(await compareGuard(seed, 5, 250));
  const [verdicts, misses, falseAlarms] = (["verdicts", "misses", "falseAlarms"] as const).map((key) =>
    all.flatMap((one) => one[key]),
  );
  const lossy = verdicts.filter(({ lost }) => lost.length > 0);
  const unreadable = verdicts.filter((one) => one.unreadable);
  const counts = Object.entries({ cases: verdicts, lossy, unreadable, misses, falseAlarms });
  console.log(counts.map(([name, { length }]) => `${name}: ${length}`).join(", "));
  expect([...misses, ...falseAlarms].map((one) => JSON.stringify(one))).toEqual([]);

  // A generator that stopped making a feature, or a loss with it, would pass for nothing.
  for (const feature of FEATURES) {
    const count = (some: Verdict[]) => some.filter(({ before }) => JSON.stringify(before).includes(feature)).length;
    expect(Math.min(count(lossy), count(verdicts) - count(lossy))).toBeGreaterThan(30);
  }
});
