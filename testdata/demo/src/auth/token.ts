export type Token = { tenant: string; expiresAt: number };

export const hasExpired = (token: Token, skew: number) =>
  Date.now() / 1000 > token.expiresAt + skew;
