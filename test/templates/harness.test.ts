import { refuses, renders, revision, testTemplates } from "../support/templates";

const config = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a", namespace: "apps" }, count: 1 };
const prints = (text: string) => renders((_, { output }) => expect(output).toBe(text));

testTemplates({ "_stop.tpl": '{{ define "stop" }}{{ fail (print "no " .) }}{{ end }}' }, [
  [
    "lookup finds an object, with whole numbers as Helm has them",
    { template: '{{ kindOf (lookup "v1" "ConfigMap" "apps" "a").count }}', cluster: [config] },
    prints("int64"),
  ],
  ["a case has its own cluster", { template: '{{ len (lookup "v1" "ConfigMap" "apps" "a") }}' }, prints("0")],
  [
    "lookup lists one namespace or all",
    {
      template: '{{ len (lookup "v1" "Secret" "a" "").items }} {{ len (lookup "v1" "Secret" "" "").items }}',
      cluster: [revision("web", "a"), revision("web", "b"), config],
    },
    renders((_, { output, lookups }) => expect([output, lookups]).toEqual(["1 2", ["v1 Secret a", "v1 Secret"]])),
  ],
  [
    "the first fail counts, though its output is thrown away",
    { template: '{{ $_ := include "stop" "a/b?" }}{{ fail "later" }}' },
    refuses(/^no a\/b\?$/),
  ],
  ["an error of Helm's stops one case", { template: "{{ .Values.a.b }}" }, refuses("nil pointer")],
  [
    "a case has its values, release and files",
    {
      template: '{{ .Values.a }} {{ .Release.Name }} {{ .Files.Get "x" }} {{ "fail" }}',
      values: { a: "é" },
      release: { Name: "other" },
      files: { x: "y" },
    },
    prints("é other y fail"),
  ],
]);
