import { count, struct, text } from "../../core/shapes";
import { asText } from "../../core/tree";
import { nameOf } from "../metadata";
import { KubeObject } from "../object";

const EVENT = struct({
  involvedObject: struct({ kind: text, name: text, uid: text }),
  type: text,
  reason: text,
  message: text,
  count,
  lastTimestamp: text,
  eventTime: text,
  series: struct({ count, lastObservedTime: text }),
});

export interface KubeEvent {
  readonly time: string;
  /** `Normal` or `Warning`. */
  readonly type: string;
  readonly reason: string;
  readonly message: string;
  readonly count: number;
}

/** The events about an object, oldest first. Those about an earlier one of its name count only if it has no UID. */
export function eventsAbout(object: KubeObject, events: readonly KubeObject[]): KubeEvent[] {
  const uid = asText(object.metadata.uid);
  return events
    .map((event) => EVENT.parse(event))
    .filter(({ involvedObject: about }) =>
      uid && about.uid ? about.uid === uid : about.kind === object.kind && about.name === nameOf(object),
    )
    .map(({ type, reason, message, series, ...event }) => ({
      time: (series.lastObservedTime || event.lastTimestamp || event.eventTime).replace(/\.\d+/, ""),
      type,
      reason,
      message,
      count: series.count || event.count || 1,
    }))
    .sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
}
