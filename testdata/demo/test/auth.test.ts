import { hasExpired } from "../src/auth/token";

test("a token within the skew is still good", () => {
  const token = { tenant: "eu-north-shop", expiresAt: Date.now() / 1000 - 10 };
  expect(hasExpired(token, 30)).toBe(false);
});
