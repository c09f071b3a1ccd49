/**
 * Makes `instanceof` hold for a class of any installed copy of the library. An app may have several, and hand a source
 * or a post-renderer of one to a construct of another. Change `name` when the class loses or changes a member.
 */
export function shareAcrossCopies(type: { readonly prototype: object }, name: string): void {
  const mark = Symbol.for(`cdktf-safe-helm/${name}`);
  Object.defineProperty(type.prototype, mark, { value: true });
  Object.defineProperty(type, Symbol.hasInstance, {
    value(this: { readonly prototype: object }, value: unknown): boolean {
      if (typeof value !== "object" || value === null) return false;
      // A subclass inherits this method, and must not claim its parent's instances.
      return this === type ? mark in value : Object.prototype.isPrototypeOf.call(this.prototype, value);
    },
  });
}
