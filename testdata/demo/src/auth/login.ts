import { tenants } from "./tenants";
import { hasExpired, Token } from "./token";

export const isSignedIn = (token: Token) =>
  !hasExpired(token, tenants[token.tenant].skewSeconds);
