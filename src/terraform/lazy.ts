import { IResolvable, IResolveContext, Token } from "cdktf";

/** A token that is worked out at synth. CDKTF's `Lazy` records a stack trace for each, a tenth of a fleet's synth. */
export function lazy(resolve: (context: IResolveContext) => unknown): IResolvable {
  const token: IResolvable = { creationStack: [], resolve, toString: (): string => Token.asString(token) };
  return token;
}

export function lazyString(resolve: (context: IResolveContext) => string): string {
  return Token.asString(lazy(resolve));
}
