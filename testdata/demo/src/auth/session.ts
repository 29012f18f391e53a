export const lifetimeSeconds = 8 * 60 * 60;
