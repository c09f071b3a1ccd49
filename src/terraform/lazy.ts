import { DefaultTokenResolver, IResolvable, IResolveContext, StringConcat, Token, Tokenization } from "cdktf";
import { IConstruct } from "constructs";

/** A token that is worked out at synth. CDKTF's `Lazy` records a stack trace for each, a tenth of a fleet's synth. */
export function lazy(resolve: (context: IResolveContext) => unknown): IResolvable {
  const token: IResolvable = { creationStack: [], resolve, toString: (): string => Token.asString(token) };
  return token;
}

export function lazyString(resolve: (context: IResolveContext) => string): string {
  return Token.asString(lazy(resolve));
}

/** A value as it would stand in a stack's JSON, without wiring up the references to other stacks in it. */
export function resolveNow(scope: IConstruct, value: unknown): unknown {
  return Tokenization.resolve(value, {
    scope,
    resolver: new DefaultTokenResolver(new StringConcat()),
    preparing: false,
  });
}
