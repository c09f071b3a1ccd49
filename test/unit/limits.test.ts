import { truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { writeArchive } from "../../src/helm/chart/archive";
import { exec } from "../../testbed/exec";
import { chartYaml } from "../support/charts";
import { FileTree, tempFolder, under } from "../support/files";

const MIB = 2 ** 20;
const CAPS = { cpuSeconds: 40, heapMib: 256, residentMib: 900 };

const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));
const chart = (files: FileTree) => under("chart", { "Chart.yaml": chartYaml(), ...files });
const archive = (files: FileTree) =>
  writeArchive(
    new Map(
      Object.entries({ "Chart.yaml": chartYaml(), ...files }).map(([path, content]) => [path, Buffer.from(content)]),
    ),
  );
const schema = (definitions: object[], values = {}) =>
  chart({
    "values.schema.json": JSON.stringify({ ...ref(0), definitions: { ...definitions } }),
    "values.yaml": JSON.stringify(values),
  });
const ref = (index: number) => ({ $ref: `#/definitions/${index}` });

const DOUBLING = `a0: &a0 [x]\n${times(60, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join("")}`;
const DEEP = `a: ${"[".repeat(100_000)}${"]".repeat(100_000)}`;
const ALIASES = "has aliases that stand for more than 1000000 entries or 32 MiB of text";
const STEPS = "values.schema.json applies its rules more than 1000000 times, or 500 within each other";

function manyFiles(count: number): Buffer {
  const header = new Header({ path: "web/a", size: 0, type: "File" });
  header.encode();
  return gzipSync(Buffer.concat([...times(count, () => header.block!), Buffer.alloc(1024)]), { level: 1 });
}

/** A number stands for a file of that many MiB. */
const CASES: [name: string, files: () => Record<string, string | Buffer | number>, message: string][] = [
  [
    "a large values file",
    () => ({ "values.yaml": 90 }),
    'valuesFiles[0] "values.yaml" is larger than the limit of 16 MiB',
  ],
  [
    "a large objects file",
    () => ({ "objects.yaml": 900 }),
    'files[0] "objects.yaml" is larger than the limit of 64 MiB',
  ],
  ["a large archive", () => ({ "chart.tgz": 900 }), 'chart "chart.tgz" is larger than the limit of 100 MiB'],
  [
    "a large lock file",
    () => ({ "helm-charts.lock.json": 900 }),
    "helm-charts.lock.json is larger than the limit of 5 MiB",
  ],
  ["a large .helmignore", () => ({ ...chart({}), "chart/.helmignore": 900 }), "is larger than the limit of 5 MiB"],
  ["deep values", () => ({ "values.yaml": DEEP }), '"values.yaml" nests deeper than 100 levels at line 1'],
  ["deep objects", () => ({ "objects.yaml": DEEP }), '"objects.yaml" nests deeper than 100 levels at line 1'],
  [
    "depth through aliases",
    () => chart({ "crds/a.yaml": `a0: &a0 []\n${times(20_000, (n) => `a${n + 1}: &a${n + 1} [*a${n}]\n`).join("")}` }),
    "crds/a.yaml nests deeper than 100 levels through its aliases",
  ],
  ["doubling aliases in values", () => ({ "values.yaml": DOUBLING }), ALIASES],
  ["doubling aliases in objects", () => ({ "objects.yaml": DOUBLING }), ALIASES],
  ["doubling aliases in crds/", () => chart({ "crds/a.yaml": DOUBLING }), ALIASES],
  ["doubling aliases in Chart.yaml", () => chart({ "Chart.yaml": `${DOUBLING}name: *a60` }), ALIASES],
  [
    "aliases of a long text",
    () => ({ "values.yaml": `a: &a ${"x".repeat(MIB)}\nb: [${"*a,".repeat(10_000)}]` }),
    ALIASES,
  ],
  [
    "a large map merged many times",
    () => ({ "values.yaml": `a: &a {${times(10_000, (n) => `k${n}: 1`)}}\nb: [${"{<<: *a},".repeat(50_000)}]` }),
    ALIASES,
  ],
  ["$refs that double", () => schema([...times(40, (n) => ({ allOf: [ref(n + 1), ref(n + 1)] })), {}]), STEPS],
  ["a long chain of $refs", () => schema([...times(20_000, (n) => ref(n + 1)), {}]), STEPS],
  [
    "a fault that is reached in 2^40 ways",
    () =>
      schema(
        [...times(40, (n) => ({ allOf: times(2, () => ({ properties: { a: ref(n + 1) } })) })), { type: "string" }],
        times(40, Number).reduce<object>((a) => ({ a }), {}),
      ),
    "is a map, but the schema wants a string",
  ],
  [
    "a deep schema",
    () => chart({ "values.schema.json": `${'{"not":'.repeat(100_000)}{}${"}".repeat(100_000)}` }),
    "values.schema.json nests deeper than 300 levels",
  ],
  [
    "an archive that unpacks to gigabytes",
    () => ({ "chart.tgz": Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(4 * MIB)))) }),
    "is past Helm's limit of 100 MiB",
  ],
  [
    "subcharts' archives that are too large together",
    () => {
      const subchart = archive({ big: Buffer.alloc(5 * MIB) });
      return chart(Object.fromEntries(times(400, (n) => [`charts/${n}.tgz`, subchart])));
    },
    "is past Helm's limit of 100 MiB",
  ],
  ["an archive in two layers of gzip", () => ({ "chart.tgz": gzipSync(archive({})) }), "it is compressed twice"],
  ["an archive of very many files", () => ({ "chart.tgz": manyFiles(100_001) }), "has more than 100000 files"],
  [
    "aliases of subcharts that double",
    () => {
      const dependencies = ["a", "b"].map((alias) => ({ name: "web", version: "1.0.0", alias }));
      const levels = times(25, (n) => [
        `${"charts/web/".repeat(n)}Chart.yaml`,
        chartYaml("web", n < 24 ? { dependencies } : {}),
      ]);
      return chart(Object.fromEntries(levels));
    },
    "uses subcharts more than 2000 times",
  ],
  [
    "a pattern with many stars",
    () => chart({ ".helmignore": `${"*a".repeat(30)}b`, ["a".repeat(200)]: "" }),
    "accepted",
  ],
];

let results: { message: string; residentMib: number }[];

// One process for all, since loading the library takes longer than any refusal.
beforeAll(async () => {
  const folders = CASES.map(([, make]) => {
    const files = Object.entries(make());
    const folder = tempFolder(
      Object.fromEntries(files.map(([path, one]) => [path, typeof one === "number" ? "" : one])),
    );
    for (const [path, one] of files) if (typeof one === "number") truncateSync(join(folder, path), one * MIB);
    return folder;
  });
  const node = [
    process.execPath,
    `--max-old-space-size=${CAPS.heapMib}`,
    "--expose-gc",
    "--require",
    require.resolve("tsx/cjs"),
  ];
  const program = [...node, require.resolve("../support/synth-folders"), ...folders];
  const env = { PATH: process.env.PATH, SAFE_HELM_LOCK: "frozen", HOME: tempFolder() };
  const { stdout } = await exec("sh", ["-c", `ulimit -t ${CAPS.cpuSeconds} && exec "$@"`, "sh", ...program], { env });
  results = JSON.parse(stdout);
}, 300_000);

test.each(CASES.map(([name, , message], index) => [name, message, index] as const))(
  "%s gets its answer under a cap on memory and time",
  (_, message, index) => {
    expect(results[index].message).toContain(message);
    expect(results[index].residentMib).toBeLessThan(CAPS.residentMib);
  },
);
