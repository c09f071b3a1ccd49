/** An object whose `spec` these managers have written. */
export const object = (apiVersion: string, spec: any, managers: Record<string, object> = {}): any => ({
  apiVersion,
  kind: "Thing",
  metadata: {
    name: "a",
    managedFields: Object.entries(managers).map(([manager, fields]) => ({ manager, fieldsV1: { "f:spec": fields } })),
  },
  spec,
});
