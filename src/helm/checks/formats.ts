import { isIPv4, isIPv6 } from "node:net";

const DATE: string = String.raw`\d{4}-\d\d-\d\d`;
const TIME: string = String.raw`\d\d?:\d\d:\d\d`;
const URI: RegExp = /^[a-z][a-z\d+.-]*:/i;

/** What any text in a format must look like. Helm's validators ask for more, and not for the same. */
const OUTLINES: ReadonlyMap<string, RegExp | ((text: string) => boolean)> = new Map(
  Object.entries({
    date: new RegExp(`^${DATE}$`),
    time: new RegExp(`^${TIME}`),
    "date-time": new RegExp(`^(${DATE}|${TIME})`),
    hostname: /^[a-z\d]([a-z\d.-]*[a-z\d.])?$/i,
    email: /.@./s,
    ipv4: (text: string) => isIPv4(text) || (isIPv6(text) && text.includes(".")),
    ipv6: isIPv6,
    uri: URI,
    iri: URI,
    "uri-reference": /^[^\\]*$/,
    "iri-reference": /^[^\\]*$/,
    uuid: /^[a-f\d]{8}(-[a-f\d]{4}){3}-[a-f\d]{12}$/i,
    "json-pointer": /^(\/|$)/,
    "relative-json-pointer": /^\d/,
  }),
);

/** No where the text is plainly not in the format, and otherwise unknown: that is left to Helm. */
export function fitsFormat(format: string, text: string): false | undefined {
  const outline = OUTLINES.get(format);
  const mayFit = !outline || (typeof outline === "function" ? outline(text) : outline.test(text));
  return mayFit ? undefined : false;
}
