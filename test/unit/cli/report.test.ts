import { Progress } from "../../../src/cli/progress";
import { toMarkdown } from "../../../src/cli/report/markdown";
import { Entry, exitCodeOf, reportOf } from "../../../src/cli/report/model";
import { toText } from "../../../src/cli/report/text";

function report(diff: string, rest: Partial<Entry> = {}) {
  const changes: Entry["changes"] = [
    { action: "change", apiVersion: "v1", kind: "ConfigMap", namespace: "apps", name: "web", diff },
  ];
  return reportOf(
    "prod",
    [
      {
        address: "helm_release.web",
        title: "Release apps/web",
        action: "upgrade",
        changes,
        drift: [],
        notes: [],
        errors: [],
        ...rest,
      },
    ],
    [],
  );
}

test("text has the changes, then the drift, then a summary", () => {
  const drift: Entry["drift"] = [
    {
      type: "pending",
      description: "is stuck",
      objects: [],
      fix: [{ text: "run", command: "kubectl x" }, { text: "deploy" }],
    },
  ];
  expect(toText(report("-a\n+b", { drift }), false)).toBe(`Planned changes
===============

Release apps/web (helm_release.web): upgrade
  ~ change ConfigMap apps/web
    -a
    +b

Drift
=====

Release apps/web (helm_release.web)
  ! The release is stuck
    Fix: run
      kubectl x
    Then: deploy

Objects: 0 to add, 1 to change, 0 to remove. Drift: 1.
`);
});

test("colour marks the lines of a diff, and the cluster's own escape codes are spelled out", () => {
  expect(toText(report("-a\n+b\x1b[2J\r"), true)).toContain(
    "\x1b[31m-a\x1b[0m\n    \x1b[32m+b\\u001b[2J\\u000d\x1b[0m",
  );
});

test("in Markdown, no text can leave its code block", () => {
  const markdown = toMarkdown(
    report(" ```\n+</details> @team", { address: 'helm_release.web["<b>`*"]', errors: ["a\n````\n# b"] }),
  );
  const [outside, inside, rest] = markdown.split(/^`````(?:diff)?$/m);
  expect(inside).toContain("+</details> @team");
  expect(outside).toContain(
    "<code>Release apps/web (helm&#95;release.web&#91;&#34;&#60;b&#62;&#96;&#42;&#34;&#93;): upgrade</code>",
  );
  expect(rest.trim()).toBe("</details>");
});

test("Markdown that would not fit in a comment keeps its objects and errors", () => {
  const markdown = toMarkdown(report("+a line\n".repeat(20_000), { errors: ["it fails"] }));
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/change ConfigMap apps\/web\n# Error: it fails\n.*cut short/);
});

test("exit codes", () => {
  const reports = [
    reportOf("prod", [], []),
    report("+a"),
    reportOf("prod", [], [{ address: "a.b", action: "create" }]),
    report("", { errors: ["x"] }),
  ];
  expect(reports.map((one) => exitCodeOf(one, true))).toEqual([0, 2, 2, 1]);
  expect(reports.map((one) => exitCodeOf(one, false))).toEqual([0, 0, 0, 1]);
});

test("progress rewrites one line of a terminal, and speaks in a log only when a run is long", () => {
  jest.useFakeTimers();
  const written = (isTTY: boolean, seconds: number) => {
    let text = "";
    const progress = new Progress({ isTTY, write: (chunk: string) => Boolean((text += chunk)) });
    progress.show("Planning");
    jest.advanceTimersByTime(seconds * 1000);
    progress.end();
    return text;
  };
  expect([written(true, 1), written(false, 1), written(false, 11)]).toEqual([
    "\r\x1b[KPlanning...\r\x1b[K",
    "",
    "Planning...\n",
  ]);
  jest.useRealTimers();
});
